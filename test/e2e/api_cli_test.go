package e2e

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/moorcd/moor/test/gitserver"
)

// TestAPICommands runs the scripts in testdata/cli. Each has a story with a Moor of its own, and in its files _name_, _repo_ and
// _control_ stand for what they do in any story. The variables NAME, REPO and CONTROL hold the same, SERVER is Moor's HOST:PORT,
// and TOKEN and PASSWORD are the admin's. KUBECONFIG is set, so moor needs no server until the script gives it one.
//
//	moor ARGS, kubectl ARGS  run the program, as exec does
//	exits CODE ARGS          runs moor, which must end with that exit code
//	commit DIR [PATH]        commits the files of DIR to the repository, under PATH; COMMIT is then its id
//	user NAME POLICY-FILE    adds a local account with rules; USER_TOKEN is then its token
//	eventually ARGS          runs a program until it succeeds
func TestAPICommands(t *testing.T) {
	t.Parallel()
	scripts, err := filepath.Glob("testdata/cli/*.txtar")
	if err != nil || len(scripts) == 0 {
		t.Fatalf("no scripts: %v", err)
	}
	for _, script := range scripts {
		t.Run(strings.TrimSuffix(filepath.Base(script), ".txtar"), func(t *testing.T) {
			s := beginAlone(t, "{}")
			testscript.RunT(inline{t}, testscript.Params{Files: []string{script}, Setup: s.setUpScript, Cmds: s.scriptCommands()})
		})
	}
}

// inline runs a script in its story's own test.
type inline struct{ *testing.T }

func (inline) Parallel()                              {}
func (inline) Verbose() bool                          { return testing.Verbose() }
func (t inline) Run(_ string, run func(testscript.T)) { run(t) }

func (s *story) setUpScript(env *testscript.Env) error {
	bin := s.TempDir()
	s.must(os.Symlink(shared.binary, filepath.Join(bin, "moor")))
	s.must(os.Symlink(s.cluster.Kubectl, filepath.Join(bin, "kubectl")))
	for name, value := range map[string]string{
		"PATH": bin + string(os.PathListSeparator) + env.Getenv("PATH"), "HOME": s.TempDir(), "KUBECONFIG": s.cluster.Kubeconfig,
		"NAME": s.name, "REPO": s.repo.URL, "CONTROL": s.control, "MOOR_NAMESPACE": s.control,
		"SERVER": strings.TrimPrefix(s.replicas[0].URL, "http://"), "TOKEN": s.adminToken(), "PASSWORD": s.adminPassword(),
	} {
		env.Setenv(name, value)
	}
	return eachFile(env.WorkDir, func(name, content string) error {
		return os.WriteFile(filepath.Join(env.WorkDir, name), []byte(s.expand(content)), 0o600)
	})
}

func eachFile(dir string, take func(name, content string) error) error {
	return filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		return take(filepath.ToSlash(path[len(dir)+1:]), string(content))
	})
}

func (s *story) scriptCommands() map[string]func(*testscript.TestScript, bool, []string) {
	program := func(name string) func(*testscript.TestScript, bool, []string) {
		return func(ts *testscript.TestScript, fails bool, args []string) {
			if err := ts.Exec(name, args...); (err != nil) != fails {
				ts.Fatalf("%s ended with: %v", name, err)
			}
		}
	}
	return map[string]func(*testscript.TestScript, bool, []string){
		"moor":    program("moor"),
		"kubectl": program("kubectl"),
		"exits": func(ts *testscript.TestScript, _ bool, args []string) {
			code := 0
			err := ts.Exec("moor", args[1:]...)
			if exit, ok := err.(interface{ ExitCode() int }); ok {
				code, err = exit.ExitCode(), nil
			}
			if ts.Check(err); strconv.Itoa(code) != args[0] {
				ts.Fatalf("moor ended with %d, want %s", code, args[0])
			}
		},
		"commit": func(ts *testscript.TestScript, _ bool, args []string) {
			tree, under := gitserver.Files{}, strings.Join(args[1:], "")
			ts.Check(eachFile(ts.MkAbs(args[0]), func(name, content string) error {
				tree[filepath.ToSlash(filepath.Join(under, name))] = content
				return nil
			}))
			commit, err := s.repo.Commit(tree)
			ts.Check(err)
			ts.Setenv("COMMIT", commit)
		},
		"user": func(ts *testscript.TestScript, _ bool, args []string) {
			ts.Setenv("USER_TOKEN", s.userToken(args[0], ts.ReadFile(args[1])))
		},
		"eventually": func(ts *testscript.TestScript, _ bool, args []string) {
			if !s.poll(func() bool { return ts.Exec(args[0], args[1:]...) == nil }) {
				ts.Fatalf("%s never succeeded", args[0])
			}
		},
	}
}
