package e2e

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/moorcd/moor/test/sandbox/programs"
	"github.com/moorcd/moor/test/tsc"
)

// inProject runs moor in a folder, and returns its standard output.
func (s *story) inProject(dir string, args ...string) string {
	s.Helper()
	var out strings.Builder
	cmd := exec.Command(shared.binary, args...)
	cmd.Dir, cmd.Stdout = dir, &out
	s.must(programs.Run(s.Context(), cmd))
	return out.String()
}

func (s *story) fileText(name string) string {
	s.Helper()
	data, err := os.ReadFile(name)
	s.must(err)
	return string(data)
}

// folderFiles returns the files of a folder on disk, to be committed below a path.
func (s *story) folderFiles(dir, path string) files {
	s.Helper()
	tree := files{}
	s.must(fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			tree[path+"/"+name] = s.fileText(filepath.Join(dir, name))
		}
		return err
	}))
	return tree
}

func TestSourceTypeScriptTypesOfACluster(t *testing.T) {
	s := begin(t)
	dir := t.TempDir()
	s.must(s.cluster.Apply(t.Context(), []byte(s.fileText("../../internal/declare/testdata/odd.yaml"))))
	s.inProject(dir, "init")
	s.eventually("the CRD's schemas are published", func() bool {
		s.inProject(dir, "types", "--kubeconfig", s.cluster.Kubeconfig)
		return strings.Count(s.fileText(dir+"/types/kubernetes.d.ts"), `kind: "class"`) == 2
	})
	some := s.inProject(dir, "types", "--kubeconfig", s.cluster.Kubeconfig, "--group", "batch", "--print")
	s.check(strings.Contains(some, "Resource =\n  | batch.v1.CronJob\n  | batch.v1.Job;"), "--group batch gives:\n%.500s", some)

	misspelt := strings.Replace(s.fileText(dir+"/moor.ts"), "image:", "imagee:", 1)
	s.must(os.WriteFile(dir+"/misspelt.ts", []byte(misspelt), 0o644))
	s.must(os.WriteFile(dir+"/checks.ts", []byte(s.fileText("testdata/typescript/checks.ts")), 0o644))
	complaints := tsc.Check(t, dir)
	s.check(len(complaints) == 1 && strings.HasPrefix(complaints[0], "misspelt.ts") && strings.Contains(complaints[0], "'imagee' does not exist"),
		"tsc should complain only of the misspelt field, and says:\n%s", strings.Join(complaints, ""))
}
