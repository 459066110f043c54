package render

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/moorcd/moor/internal/render/plugin"
)

// sidecars returns a folder of sockets, whose name is short enough for them.
func sidecars(t *testing.T) *plugin.Plugins {
	dir, err := os.MkdirTemp("", "sockets")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	return &plugin.Plugins{SocketDir: dir}
}

// startPlugin runs a plugin that takes folders with a file named after it, and prints the ConfigMap p with what a script prints.
func startPlugin(t *testing.T, plugins *plugin.Plugins, name, script string) {
	server := plugin.Server{SocketDir: plugins.SocketDir, WorkDir: t.TempDir(), Environ: []string{"PATH=" + os.Getenv("PATH")}}
	server.Config.Kind, server.Config.Metadata.Name, server.Config.Spec.Discover.FileName = "ConfigManagementPlugin", name, name
	server.Config.Spec.Generate.Command = []string{"sh", "-ec", "v=$(" + script + `); echo "` + config("p", "'$v'") + `"`}
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		if err := server.Run(ctx); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(func() { stop(); running.Wait() })
	eventually(t, "the plugin answers", func() bool {
		_, err := plugins.Find(ctx, plugin.Query{Name: name, Tree: files{name: ""}.tree(t), Dir: "."})
		return err == nil
	})
}

func TestPlugins(t *testing.T) {
	plugins := sidecars(t)
	startPlugin(t, plugins, "env", "echo $ARGOCD_APP_NAME $ARGOCD_APP_REVISION_SHORT_8 $KUBE_VERSION $KUBE_API_VERSIONS $ARGOCD_ENV_E $PARAM_P")
	startPlugin(t, plugins, "broken", `echo "' *`+secret+`"`)
	present := func(in *Input) { in.Plugins = plugins }
	helm := printing("1", "")
	marked := helm.with(files{"app/env": ""})
	const build = "p=team_shop 01234567 1.31.2 example.com/v1,example.com/v1/Widget"
	runExamples(t, map[string]example{
		"discovered before Helm": {files: marked, change: present, tool: "Plugin", want: build, origins: "app"},
		"not discovered":         {files: helm, change: present, tool: "Helm", want: "a=1"},
		"another tool's block":   {files: marked, spec: "helm: {releaseName: r}", change: present, want: "a=1"},
		"named": {
			files: marked, spec: "plugin: {name: env, env: [{name: E, value: $ARGOCD_APP_NAMESPACE}], parameters: [{name: p, string: s}]}",
			change: func(in *Input) {
				// The tests' child would take a name in the source for a part to play.
				in.Content.Tree, in.Source.Plugin.Name = marked.with(files{"app/.argocd-source.yaml": "plugin: {name: env}"}).tree(t), ""
				present(in)
			},
			want: build + " prod s",
		},
		"asked for, but none accepts": {files: helm, spec: "plugin: {}", change: present, err: "no sidecar's discover rule accepts"},
		"no such plugin":              {files: helm.with(files{"app/.argocd-source.yaml": "plugin: {name: gone}"}), change: present, err: `"gone" is not available`},
		"broken output":               {files: files{"app/broken": ""}, change: present, err: "plugin broken: in its output, line 6"},
		"too much output":             {files: marked, change: func(in *Input) { present(in); in.Limits.OutputBytes = 10 }, err: "limits.outputSize"},
	})
}

func TestAPluginGetsNoFileFromOutsideTheCommit(t *testing.T) {
	plugins, outside := sidecars(t), t.TempDir()
	files{"private": secret}.writeTo(t, outside)
	startPlugin(t, plugins, "cat", "cat ../link || echo nothing")
	present := func(in *Input) { in.Plugins = plugins }
	runExamples(t, map[string]example{
		"a link inside":     {files: files{"app/cat": "", "link": "-> a", "a": "x"}, change: present, want: "p=x"},
		"one in its folder": {files: files{"app/cat": "", "app/link": "-> " + outside}, change: present, err: "app/link is a symbolic link"},
		"an absolute link":  {files: files{"app/cat": "", "link": "-> " + outside + "/private"}, change: present, want: "p=nothing"},
		"a relative link":   {files: files{"app/cat": "", "link": "-> " + strings.Repeat("../", 20) + outside + "/private"}, change: present, want: "p=nothing"},
	})
}

func TestWhatEndsAPluginsResult(t *testing.T) {
	r, plugins := newRenderer(t), sidecars(t)
	startPlugin(t, plugins, "cat", "cat cat")
	app := files{"app/cat": "x", "lib/a.txt": "", "other/b": ""}
	for name, c := range map[string]struct {
		files, edit files
		spec        string
		paths       []string
		stands      bool
	}{
		"another commit":          {files: app},
		"outside its paths":       {files: app, edit: files{"other/b": "new", "lib/b": ""}, paths: []string{".", " /lib/*.txt", "gone"}, stands: true},
		"inside its paths":        {files: app, edit: files{"app/cat": "y"}, paths: []string{"."}},
		"a new match":             {files: app, edit: files{"lib/b.txt": ""}, paths: []string{"../lib/*.txt"}},
		"a path above the root":   {files: app, edit: files{"other/b": "new"}, paths: []string{"../../x"}},
		"a revision passed on":    {files: app, spec: "plugin: {env: [{name: R, value: $ARGOCD_APP_REVISION}]}", paths: []string{"."}},
		"an app that it declines": {files: printing("1", ""), edit: files{"other/b": "new"}, stands: true},
		"one that it now accepts": {files: printing("1", ""), edit: files{"app/cat": "x"}},
	} {
		t.Run(name, func(t *testing.T) {
			in := input(t, c.files.tree(t), c.spec)
			in.Slot, in.Plugins, in.PluginPaths = name, plugins, c.paths
			first := mustRender(t, r, in)
			if mustRender(t, r, in) != first {
				t.Error("the result does not stand for the same commit")
			}
			in.Content.Tree, in.Content.Revision = c.files.with(c.edit).tree(t), "fedcba9876543210"
			if stands := mustRender(t, r, in) == first; stands != c.stands {
				t.Errorf("the result stands: %t", stands)
			}
		})
	}
	t.Run("a sidecar that comes and goes", func(t *testing.T) {
		in := input(t, files{"app/late": "", "app/a.yaml": config("a", "x")}.tree(t), "")
		in.Plugins = plugins
		before := mustRender(t, r, in)
		t.Run("while it is there", func(t *testing.T) {
			startPlugin(t, plugins, "late", "echo x")
			if got := summary(before) + " " + summary(mustRender(t, r, in)); got != "a=x p=x" {
				t.Errorf("got %s", got)
			}
		})
		in.Content.Tree = files{"app/late": "", "app/.argocd-source.yaml": "plugin: {name: late}"}.tree(t)
		if _, err := r.Render(t.Context(), in); !errors.Is(err, plugin.ErrUnavailable) {
			t.Errorf("the error is %v", err)
		}
	})
}

func TestARunningPluginHoldsNoChild(t *testing.T) {
	r, plugins, gate := newRenderer(t), sidecars(t), t.TempDir()
	r.Children = 1
	startPlugin(t, plugins, "slow", "cd '"+gate+"'; touch started; until test -e open; do sleep 0.01; done")
	in := input(t, files{"app/slow": ""}.tree(t), "")
	in.Slot, in.Plugins = "slow", plugins
	var waiting sync.WaitGroup
	waiting.Go(func() {
		if _, err := r.Render(t.Context(), in); err != nil {
			t.Error(err)
		}
	})
	eventually(t, "the plugin runs", func() bool {
		_, err := os.Stat(filepath.Join(gate, "started"))
		return err == nil
	})
	_, err := r.Render(t.Context(), input(t, printing("1", "").tree(t), ""))
	files{"open": ""}.writeTo(t, gate)
	waiting.Wait()
	must(t, err)
}
