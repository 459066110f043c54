package source

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
)

func TestDir(t *testing.T) {
	root := t.TempDir()
	write := func(name, content string) error {
		path := filepath.Join(root, name)
		return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600))
	}
	if err := errors.Join(write("a/deep/x", "1"), write("b/y", "1"), os.Symlink("../b/y", filepath.Join(root, "a/link"))); err != nil {
		t.Fatal(err)
	}
	tree, err := Dir(root)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = tree.Close() }()
	if err := fstest.TestFS(tree, "a/deep/x", "a/link", "b/y"); err != nil {
		t.Error(err)
	}

	for _, test := range []struct {
		write, content, name string
		changes              bool
	}{
		{"a/deep/x", "1", "a", false},
		{"a/deep/x", "2", "a", true},
		{"a/new", "", "a", true},
		{"b/y", "2", "a", false},
		{"b/y", "3", "a/link", true},
		{".git/index", "1", ".", false},
	} {
		before, beforeErr := tree.ID(test.name)
		writeErr := write(test.write, test.content)
		after, afterErr := tree.ID(test.name)
		if err := errors.Join(beforeErr, writeErr, afterErr); err != nil || (before != after) != test.changes {
			t.Errorf("%+v: ID went from %s to %s, %v", test, before, after, err)
		}
	}
}
