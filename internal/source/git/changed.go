package git

import (
	"errors"
	"path"
	"slices"

	"github.com/moorcd/moor/internal/source"
)

// Changed returns, sorted, the paths at which two of this package's trees differ. A folder
// that only one has is a single path, and so is a submodule. It reads no file, and no folder that is the same in both.
func Changed(before, after source.Tree) ([]string, error) {
	a, okA := before.(*tree)
	b, okB := after.(*tree)
	if !okA || !okB {
		return nil, errors.New("only commits can be compared")
	}
	paths, err := changed(a.top(), b.top(), ".")
	slices.Sort(paths)
	return paths, err
}

func changed(a, b node, name string) (paths []string, err error) {
	if a.entry == b.entry {
		return nil, nil
	}
	if a.kind != folderEntry || b.kind != folderEntry {
		return []string{name}, nil
	}
	before, errA := a.in.objects.folder(a.id)
	after, errB := b.in.objects.folder(b.id)
	if err := errors.Join(errA, errB); err != nil {
		return nil, err
	}
	for len(before) > 0 || len(after) > 0 {
		switch {
		case len(after) == 0 || len(before) > 0 && before[0].name < after[0].name:
			paths, before = append(paths, path.Join(name, before[0].name)), before[1:]
		case len(before) == 0 || after[0].name < before[0].name:
			paths, after = append(paths, path.Join(name, after[0].name)), after[1:]
		default:
			below, err := changed(node{a.in, before[0]}, node{b.in, after[0]}, path.Join(name, after[0].name))
			if err != nil {
				return nil, err
			}
			paths, before, after = append(paths, below...), before[1:], after[1:]
		}
	}
	return paths, nil
}
