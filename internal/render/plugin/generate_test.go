package plugin_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/moorcd/moor/internal/render/plugin"
	"github.com/moorcd/moor/internal/render/wire"
	"github.com/moorcd/moor/internal/source"
	"github.com/moorcd/moor/internal/source/git"
)

func TestGenerateRunsInACopyOfTheRepository(t *testing.T) {
	p := newPod(t)
	p.start("p", "init: {"+script("echo noise; test ! -e made && echo init >made && mkdir -p cache/x && chmod -R a-w cache")+"}, "+
		generates("cat made own link ../shared/file; ls -A ..; echo noise >&2"))
	job := p.job(files{"app/own": "own\n", "app/link": "->../shared/file", "shared/file": "shared\n", ".git/config": "password", "alias": "->app"})
	for _, job.Dir = range []string{"app", "alias"} {
		p.prints(job, "init\nown\nshared\nshared\nalias\napp\nshared\n")
	}
	if !p.hasNoFilesLeft() {
		t.Error("the copy was not removed")
	}
}

func TestGenerateKeepsRunsApart(t *testing.T) {
	p := newPod(t)
	p.start("p", generates(`echo "$ARGOCD_APP_NAME" >>name; cat name`))
	job := p.job(files{"app/name": ""})
	var runs sync.WaitGroup
	for i := range 10 {
		runs.Go(func() {
			got, err := p.generate(t.Context(), plugin.Job{Tree: job.Tree, Dir: "app", Env: []string{fmt.Sprint("ARGOCD_APP_NAME=", i)}})
			if err != nil || got != fmt.Sprintln(i) {
				t.Errorf("run %d gave %q, %v", i, got, err)
			}
		})
	}
	runs.Wait()
}

func TestGeneratePassesOnlyTheGivenVariables(t *testing.T) {
	p := newPod(t)
	p.start("p", generates(`printf '%s|%s' "$ARGOCD_ENV_X" "${HOME-unset}"`))
	job := p.job(files{"app/a": ""})
	job.Env = []string{"ARGOCD_ENV_X=$(date); `date`\n\"'"}
	p.prints(job, "$(date); `date`\n\"'|unset")

	job.Env = []string{"PATH=."}
	_, err := p.generate(t.Context(), job)
	wantError(t, err, "a variable that a plugin may not be given")
}

func TestFileModes(t *testing.T) {
	for preserve, want := range map[bool]string{false: "", true: "run\n"} {
		t.Run(fmt.Sprint(preserve), func(t *testing.T) {
			p := newPod(t)
			p.start("p", fmt.Sprintf("preserveFileMode: %t, ", preserve)+generates("find * -perm -100"))
			p.prints(p.job(files{"app/run": "#!/bin/sh", "app/data": ""}), want)
		})
	}
}

// faulty fails to read one name.
type faulty struct {
	source.Tree
	name string
	err  error
}

func (f faulty) ReadDir(name string) ([]fs.DirEntry, error) {
	if name == f.name {
		return nil, f.err
	}
	return f.Tree.ReadDir(name)
}

func (f faulty) ReadFile(name string) ([]byte, error) {
	if name == f.name {
		return nil, f.err
	}
	return f.Tree.ReadFile(name)
}

func TestWhatCannotBeSentMattersOnlyWhereThePluginReads(t *testing.T) {
	for name, c := range map[string]struct {
		files files
		err   error
		want  string
	}{
		"an absolute link":      {files: files{"other/x": "->/nowhere"}, want: "other/x is a symbolic link"},
		"a link that goes up":   {files: files{"other/x": "->../../nowhere"}, want: "other/x is a symbolic link"},
		"a link through a link": {files: files{"other/x": "->../top/..", "top": "->."}, want: "other/x is a symbolic link"},
		"a large file":          {files: files{"other/x": strings.Repeat("x", 101)}, want: "limits.fileSize"},
		"an LFS file":           {files: files{"other/x": ""}, err: git.ErrLFS, want: "LFS"},
		"a submodule":           {files: files{"other/x/a": ""}, err: git.ErrSubmodule, want: "submodule"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPod(t)
			p.start("p", generates(`ls ../other; test -z "$PARAM_FAIL"`))
			c.files["app/a"], c.files["other/dangling"], c.files["other/loop"] = "", "->later", "->loop"
			job := p.job(c.files)
			job.Limits.FileBytes, job.Reads = 100, []string{"other/dangling"}
			if c.err != nil {
				job.Tree = faulty{job.Tree, "other/x", c.err}
			}
			p.prints(job, "dangling\nloop\n")

			job.Env = []string{"PARAM_FAIL=1"}
			_, err := p.generate(t.Context(), job)
			wantError(t, err, "left out", c.want)

			job.Env, job.Reads = nil, []string{"other"}
			_, err = p.generate(t.Context(), job)
			wantError(t, err, c.want)

			job.Dir, job.Reads = "other", nil
			_, err = p.generate(t.Context(), job)
			wantError(t, err, c.want)
		})
	}
}

func TestNothingRunsOnPartOfACommit(t *testing.T) {
	p := newPod(t)
	stop := p.start("p", generates("echo ran >$NOTES/ran"))
	job, broken := p.job(files{"app/a": "", "b": strings.Repeat("x", 1<<20), "c": ""}), errors.New("the disk failed")
	job.Tree = faulty{job.Tree, "c", broken}
	if _, err := p.generate(t.Context(), job); !errors.Is(err, broken) {
		t.Errorf("got %v, want the tree's error", err)
	}
	stop()
	if p.note("ran") != "" {
		t.Error("the command ran")
	}
}

func TestStandardErrorLosesItsSecrets(t *testing.T) {
	for name, c := range map[string]struct{ script, want string }{
		"the sidecar's variable": {`set -x; test "$VAULT_ROLE" = x`, "(hidden)"},
		"the app's":              {`echo "no $ARGOCD_ENV_DB or $PARAM_TOKEN for $ARGOCD_APP_NAME"`, "no (hidden) or (hidden) for storefront"},
		"a login in a URL":       {"echo GET https://ada:marker-pw@vault.example/v1 failed", "GET https://(hidden)@vault.example/v1 failed"},
		"a header":               {"echo Authorization: Bearer marker-token", "Authorization: Bearer (hidden)"},
		"keys":                   {`printf "%s\n" a "-----BEGIN RSA PRIVATE KEY-----" marker "-----END RSA PRIVATE KEY-----" b AGE-SECRET-KEY-1MARKER`, "a\n(hidden)\nb\n(hidden)"},
		"one across the cut":     {`printf "%s%2040s" "$VAULT_ROLE" end`, "end"},
		"a path, in colour":      {`printf "\033[31mno $NOTES/x\033[0m\007!"`, "/x!"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPod(t)
			p.environ = []string{"VAULT_ROLE=a-long-role-marker"}
			p.start("p", generates("exec >&2; "+c.script+"; exit 1"))
			job := p.job(files{"app/a": ""})
			job.Env = []string{"ARGOCD_APP_NAME=storefront", "ARGOCD_ENV_DB=marker-of-db", "PARAM_TOKEN=marker"}
			_, err := p.generate(t.Context(), job)
			if wantError(t, err, c.want); strings.Contains(strings.ToLower(err.Error()), "marker") {
				t.Errorf("a secret shows in %v", err)
			}
		})
	}
}

func TestTheSidecarBoundsTheFiles(t *testing.T) {
	p := newPod(t)
	p.maxBytes = 1 << 20
	p.start("p", generates("true"))
	_, err := p.generate(t.Context(), p.job(files{"app/a": strings.Repeat("x", 8<<20)}))
	wantError(t, err, "--max-size")
}

func TestFailuresGiveNoOutput(t *testing.T) {
	for name, c := range map[string]struct{ spec, want string }{
		"generate":    {generates(`echo partial; echo "no chart in $PWD" >&2; exit 3`), "plugin p: generate command sh failed: exit status 3: no chart in <repository>/app"},
		"init":        {"init: {command: ['false']}, " + generates("echo fine"), "init command false failed: exit status 1"},
		"no program":  {"generate: {command: [no-such-program]}", "executable file not found"},
		"a signal":    {generates("echo partial; kill -9 $$"), "signal: killed"},
		"long stderr": {generates("seq 100000 >&2; exit 1"), "99999\n100000"},
		"credentials": {"provideGitCreds: true, " + generates("echo fine"), "never gives a repository's credentials"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPod(t)
			p.start("p", c.spec)
			got, err := p.generate(t.Context(), p.job(files{"app/a": ""}))
			wantError(t, err, c.want)
			if got != "" || len(err.Error()) > 4096 || errors.Is(err, plugin.ErrUnavailable) || !p.hasNoFilesLeft() {
				t.Errorf("got %q and %v", got, err)
			}
		})
	}
}

// stubborn starts a child that ignores SIGTERM, and notes its process ID.
const stubborn = `trap '' TERM; sleep 120 >/dev/null 2>&1 & echo $! >$NOTES/child; `

func (p *pod) childEnds() {
	p.Helper()
	eventually(p.T, "the child has ended and the files are gone", func() bool {
		state, _ := exec.Command("sh", "-c", `kill -0 "$0" && { cat "/proc/$0/stat" || echo alive; }`, p.note("child")).Output()
		return (len(state) == 0 || strings.Contains(string(state), ") Z ")) && p.hasNoFilesLeft()
	})
}

func TestLimitsEndTheProcessGroup(t *testing.T) {
	for setting, c := range map[string]struct {
		script string
		limits plugin.Limits
	}{
		"limits.renderTime": {"wait", plugin.Limits{Time: time.Second}},
		"limits.outputSize": {"yes", plugin.Limits{OutputBytes: 1 << 20}},
	} {
		t.Run(setting, func(t *testing.T) {
			p := newPod(t)
			p.start("p", generates(stubborn+c.script))
			job := p.job(files{"app/a": ""})
			job.Limits = c.limits
			_, err := p.generate(t.Context(), job)
			if limit, is := errors.AsType[*wire.LimitError](err); !is || limit.Setting != setting {
				t.Fatalf("got %v", err)
			}
			p.childEnds()
		})
	}
}

func TestNothingOutlivesARun(t *testing.T) {
	for _, end := range []string{"success", "Moor leaves", "the sidecar stops"} {
		t.Run(end, func(t *testing.T) {
			p := newPod(t)
			stop := p.start("p", generates(stubborn+"echo partial; until test -e $NOTES/go; do sleep 0.05; done"))
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			job, ended := p.job(files{"app/a": ""}), make(chan error)
			go func() { _, err := p.generate(ctx, job); ended <- err }()
			eventually(t, "the command runs", func() bool { return p.note("child") != "" })
			var want error
			switch end {
			case "success":
				must(t, exec.Command("touch", p.notes+"/go").Run())
			case "Moor leaves":
				cancel()
				want = context.Canceled
			default:
				stop()
				want = plugin.ErrUnavailable
			}
			if err := <-ended; !errors.Is(err, want) {
				t.Errorf("got %v, want %v", err, want)
			}
			p.childEnds()
		})
	}
}
