package plugin_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/moorcd/moor/internal/render/plugin"
	"github.com/moorcd/moor/internal/source"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Fatalf("got the error %v, want one with %q", err, word)
		}
	}
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for limit := time.After(time.Minute); !done(); {
		select {
		case <-limit:
			t.Fatalf("still not so: %s", what)
		case <-time.After(5 * time.Millisecond):
		}
	}
}

// files is a repository. A content that starts with "->" is a link, and one with "#!" is executable.
type files map[string]string

func (f files) tree(t *testing.T) source.Tree {
	t.Helper()
	root := t.TempDir()
	for name, content := range f {
		name = filepath.Join(root, name)
		must(t, os.MkdirAll(filepath.Dir(name), 0o755))
		if target, is := strings.CutPrefix(content, "->"); is {
			must(t, os.Symlink(target, name))
		} else if strings.HasPrefix(content, "#!") {
			must(t, os.WriteFile(name, []byte(content), 0o755))
		} else {
			must(t, os.WriteFile(name, []byte(content), 0o644))
		}
	}
	tree, err := source.Dir(root)
	must(t, err)
	t.Cleanup(func() { _ = tree.Close() })
	return tree
}

// pod is Moor's side and the sidecars that share a socket folder with it.
type pod struct {
	*testing.T
	*plugin.Plugins
	// work is the sidecars' work folder. notes is where commands may write, as $NOTES.
	work, notes string
	maxBytes    int64
	environ     []string
}

func newPod(t *testing.T) *pod {
	t.Helper()
	t.Parallel()
	sockets, err := os.MkdirTemp("", "plugins") // A test's own folder is too long for a socket's path.
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(sockets) })
	return &pod{T: t, Plugins: &plugin.Plugins{SocketDir: sockets}, work: t.TempDir(), notes: t.TempDir()}
}

func (p *pod) server(name, spec string) plugin.Server {
	p.Helper()
	config, err := plugin.ParseConfig([]byte("kind: ConfigManagementPlugin\nmetadata: {name: " + name + "}\nspec: {" + spec + "}"))
	must(p.T, err)
	return plugin.Server{
		Config: config, SocketDir: p.SocketDir, WorkDir: p.work, MaxBytes: p.maxBytes,
		Environ: append([]string{"PATH=" + os.Getenv("PATH"), "NOTES=" + p.notes, "LC_ALL=C"}, p.environ...),
	}
}

// start runs a sidecar, given the fields of its spec, and waits for its socket.
func (p *pod) start(name, spec string) (stop func()) {
	p.Helper()
	server := p.server(name, spec)
	socket := filepath.Join(p.SocketDir, server.Config.Name()+".sock")
	stale, _ := os.Stat(socket)
	ctx, cancel := context.WithCancel(p.Context())
	ended := make(chan error, 1)
	go func() { ended <- server.Run(ctx) }()
	stop = sync.OnceFunc(func() { cancel(); must(p.T, <-ended) })
	p.Cleanup(stop)
	eventually(p.T, "the socket is there", func() bool {
		now, err := os.Stat(socket)
		return err == nil && (stale == nil || !os.SameFile(stale, now))
	})
	return stop
}

func script(text string) string {
	return "command: [sh, -c], args: ['" + strings.ReplaceAll(text, "'", "''") + "']"
}

func generates(text string) string { return "generate: {" + script(text) + "}" }

// generate runs the plugin "p".
func (p *pod) generate(ctx context.Context, job plugin.Job) (string, error) {
	found, err := p.Find(ctx, plugin.Query{Name: "p", Tree: job.Tree, Dir: job.Dir})
	if err != nil {
		return "", err
	}
	output, err := found.Generate(ctx, job)
	return string(output), err
}

func (p *pod) prints(job plugin.Job, want string) {
	p.Helper()
	if got, err := p.generate(p.Context(), job); err != nil || got != want {
		p.Fatalf("got %q, %v; want %q", got, err, want)
	}
}

func (p *pod) job(f files) plugin.Job { return plugin.Job{Tree: f.tree(p.T), Dir: "app"} }

func (p *pod) note(name string) string {
	data, _ := os.ReadFile(filepath.Join(p.notes, name)) // A note that is not there yet is empty.
	return strings.TrimSpace(string(data))
}

func (p *pod) hasNoFilesLeft() bool {
	left, err := filepath.Glob(filepath.Join(p.work, "*", "*"))
	return err == nil && len(left) == 0
}
