package plugin_test

import (
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"testing"

	"github.com/moorcd/moor/internal/render/plugin"
)

func TestDiscovery(t *testing.T) {
	command := func(text string) string { return "find: {" + script(text) + "}" }
	for name, c := range map[string]struct {
		rule, wantError string
		want            bool
	}{
		"no rule":                  {},
		"a name":                   {rule: "fileName: ./own.cue", want: true},
		"a pattern":                {rule: "fileName: './su*/*/*.ytt'", want: true},
		"a name above":             {rule: "fileName: ../top", want: true},
		"a name outside":           {rule: "fileName: '../../*'"},
		"a name elsewhere":         {rule: "fileName: top"},
		"a name below a file":      {rule: "fileName: 'own.cue/*'"},
		"a name is not recursive":  {rule: "fileName: '**/deep.ytt'"},
		"a name comes first":       {rule: "fileName: absent, find: {glob: '**/*'}"},
		"a glob":                   {rule: "find: {glob: '**/deep.{ytt,star}'}", want: true},
		"a glob at the top":        {rule: "find: {glob: '**/own.cue'}", want: true},
		"a glob that misses":       {rule: "find: {glob: '**/top'}"},
		"a command that prints":    {rule: command(`test "$ARGOCD_ENV_USE" = yes && ls own.cue`), want: true},
		"a silent command":         {rule: command("echo")},
		"a test that fails":        {rule: command("test -f absent && echo yes")},
		"a listing that fails":     {rule: command("ls absent")},
		"a command that crashes":   {rule: command("echo out of memory >&2; exit 1"), wantError: "out of memory"},
		"a command that is absent": {rule: command("no-such-program"), wantError: "exit status 127"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPod(t)
			p.start("p", "discover: {"+c.rule+"}, "+generates("true"))
			tree := files{"a[1]/own.cue": "", "a[1]/sub/more/deep.ytt": "", "top": "", "stray": "->/nowhere"}.tree(t)
			query := plugin.Query{Tree: tree, Dir: "a[1]", Env: []string{"ARGOCD_ENV_USE=yes"}}
			found, err := p.Find(t.Context(), query)
			if c.wantError != "" {
				wantError(t, err, c.wantError)
				return
			}
			if err != nil || (found != nil) != c.want {
				t.Fatalf("got %v, %v", found, err)
			}
			query.Name = "p"
			if _, err := p.Find(t.Context(), query); c.want || c.rule == "" {
				must(t, err)
			} else {
				wantError(t, err, "does not accept")
			}
		})
	}
}

func TestADiscoveryCommandRunsOnceForTheSameInputs(t *testing.T) {
	p := newPod(t)
	p.start("p", "discover: {find: {"+script("printf x >>$NOTES/runs; cat a")+"}}, "+generates("true"))
	for _, content := range []string{"", "", "yes", "yes"} {
		found, err := p.Find(t.Context(), plugin.Query{Tree: files{"a": content}.tree(t), Dir: "."})
		if err != nil || (found != nil) != (content != "") {
			t.Fatalf("%q gave %v, %v", content, found, err)
		}
	}
	if got := p.note("runs"); got != "xx" {
		t.Errorf("it ran %d times, want 2", len(got))
	}
}

func TestAnUnreadableFolderIsNoMiss(t *testing.T) {
	p := newPod(t)
	p.start("p", "discover: {fileName: '*.cue'}, "+generates("true"))
	broken := errors.New("the disk failed")
	if _, err := p.Find(t.Context(), plugin.Query{Tree: faulty{files{"app/a.cue": ""}.tree(t), "app", broken}, Dir: "app"}); !errors.Is(err, broken) {
		t.Errorf("got %v, want the tree's error", err)
	}
}

func TestNames(t *testing.T) {
	p := newPod(t)
	for _, none := range []*plugin.Plugins{nil, {}, {SocketDir: filepath.Join(p.SocketDir, "absent")}, p.Plugins} {
		if found, err := none.Find(t.Context(), plugin.Query{}); found != nil || err != nil {
			t.Errorf("got %v, %v", found, err)
		}
		_, err := none.Find(t.Context(), plugin.Query{Name: "p"})
		wantError(t, err, "no sidecar runs")
	}
	p.start("p", "version: v1.0, "+generates("true"))
	if found, err := p.Find(t.Context(), plugin.Query{Name: "p-v1.0"}); err != nil || found.Name != "p-v1.0" {
		t.Errorf("got %v, %v", found, err)
	}
	for _, name := range []string{"p", "./p-v1.0"} {
		_, err := p.Find(t.Context(), plugin.Query{Name: name})
		wantError(t, err, "the sidecars offer p-v1.0")
	}
	wantError(t, p.server("p-v1.0", generates("true")).Run(t.Context()), "another sidecar")
}

func TestASidecarThatIsDownNeverLetsItsAppsFallThrough(t *testing.T) {
	p := newPod(t)
	const rule = "discover: {fileName: a.cue}, "
	stop := p.start("p", rule+generates("echo first"))
	job := p.job(files{"app/a.cue": "", "plain/a.yaml": ""})
	own, other := plugin.Query{Tree: job.Tree, Dir: "app"}, plugin.Query{Tree: job.Tree, Dir: "plain"}
	first, err := p.Find(t.Context(), own)
	must(t, err)
	stop()

	if found, err := p.Find(t.Context(), own); err != nil || found != first {
		t.Errorf("its own app got %v, %v", found, err)
	}
	if _, err := first.Generate(t.Context(), job); !errors.Is(err, plugin.ErrUnavailable) || errors.Is(err, fs.ErrNotExist) {
		t.Errorf("Generate gave %v", err)
	}
	if found, err := p.Find(t.Context(), other); err != nil || found != nil {
		t.Errorf("an app that its rule declines got %v, %v", found, err)
	}
	restartedMoor := &plugin.Plugins{SocketDir: p.SocketDir}
	if _, err := restartedMoor.Find(t.Context(), other); !errors.Is(err, plugin.ErrUnavailable) {
		t.Errorf("with its rule unknown, got %v", err)
	}

	stop = p.start("p", rule+generates("echo second"))
	p.prints(job, "second\n")
	if second, err := p.Find(t.Context(), own); err != nil || second.ID == first.ID {
		t.Errorf("after a restart, got %v, %v", second, err)
	}
	stop()
	must(t, os.Remove(filepath.Join(p.SocketDir, "p.sock")))
	if found, err := p.Find(t.Context(), own); err != nil || found != nil {
		t.Errorf("with the socket deleted, got %v, %v", found, err)
	}
}

func TestASocketOfAnotherProgramIsAnError(t *testing.T) {
	p := newPod(t)
	listener, err := net.Listen("unix", filepath.Join(p.SocketDir, "old.sock"))
	must(t, err)
	defer listener.Close()
	go func() {
		if connection, err := listener.Accept(); err == nil {
			_, _ = connection.Write([]byte("\x00\x00\x00\x04\x00\x00\x00\x00\x00"))
			_ = connection.Close()
		}
	}()
	_, err = p.Find(t.Context(), plugin.Query{})
	wantError(t, err, "plugin old is not available", "old.sock", "moor plugin-server")
}
