package render

import (
	"context"
	"errors"
	"io/fs"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestWhatEndsAResult(t *testing.T) {
	plain := files{"app/a.yaml": config("a", "x"), "app/README.md": "one", "app/sub/b.yaml": config("b", "x"), "other/c.yaml": ""}
	linked := plain.with(files{"app/l.yaml": "-> ../shared/l.txt", "shared/l.txt": config("l", "x"), "shared/m.txt": config("m", "x")})
	random := printing("randAlpha 20", "")
	asks := printing(`.Capabilities.APIVersions.Has "x/v1"`, "")
	const byRevision = "helm: {parameters: [{name: v, value: $ARGOCD_APP_REVISION}]}"
	addAPI := func(api string) func(*Input) {
		return func(in *Input) { in.Cluster.APIVersions = append(in.Cluster.APIVersions, api) }
	}
	upgrade := func(in *Input) { in.Cluster.KubeVersion = "1.35.0" }
	commit := func(in *Input) { in.Content.Revision = "fedcba9876543210" }
	r := newRenderer(t)
	for name, c := range map[string]struct {
		files, edit files
		spec        string
		change      func(*Input)
		stands      bool
	}{
		"another app's file":          {files: plain, edit: files{"other/c.yaml": "#", "new/d.yaml": ""}, stands: true},
		"a README":                    {files: plain, edit: files{"app/README.md": "two"}, stands: true},
		"a folder not entered":        {files: plain, edit: files{"app/sub/c.yaml": config("c", "x")}, stands: true},
		"a manifest":                  {files: plain, edit: files{"app/a.yaml": config("a", "z")}},
		"a new manifest":              {files: plain, edit: files{"app/z.yaml": config("z", "x")}},
		"a link's file":               {files: linked, edit: files{"shared/l.txt": config("l", "z")}},
		"a link's target":             {files: linked, edit: files{"app/l.yaml": "-> ../shared/m.txt"}},
		"beside a link's file":        {files: linked, edit: files{"shared/m.txt": ""}, stands: true},
		"a link to a folder":          {files: plain.with(files{"app/l.yaml": "-> ../l", "l/a": ""}), edit: files{"app/l.yaml": "-> a.yaml"}},
		"the link that is the path":   {files: files{"app": "-> a", "a/l.yaml": "-> ../l", "b/c/l.yaml": "-> ../l", "l": "", "b/l": ""}, edit: files{"app": "-> b/c"}},
		"a base":                      {files: overlay(""), edit: files{"base/web.yaml": deployment + "  paused: true\n"}},
		"beside a base's files":       {files: overlay(""), edit: files{"base/unused.yaml": "", "app/unused.yaml": ""}, stands: true},
		"an override file appears":    {files: overlay(""), edit: files{"app/.argocd-source.yaml": "kustomize: {namePrefix: a}"}},
		"an absent file appears":      {files: random, spec: "helm: {valueFiles: [/env/v.yaml], ignoreMissingValueFiles: true}", edit: files{"env/v.yaml": ""}},
		"a pattern matches more":      {files: random.with(files{"env/a.yaml": ""}), spec: "helm: {valueFiles: ['/env/*']}", edit: files{"env/b.yaml": ""}},
		"a file in .helmignore":       {files: random.with(files{"app/.helmignore": "*.md", "app/README.md": ""}), edit: files{"app/README.md": "two"}, stands: true},
		"a ref's file":                {files: random.with(files{"v.yaml": ""}), spec: "helm: {valueFiles: [$v/v.yaml]}", edit: files{"v.yaml": "#"}},
		"a revision not used":         {files: random, change: commit, stands: true},
		"a revision used":             {files: random, spec: byRevision, change: commit},
		"another branch":              {files: random, change: func(in *Input) { in.Source.TargetRevision = "v1" }, stands: true},
		"the spec":                    {files: random, spec: byRevision, change: func(in *Input) { in.Source.Helm = nil }},
		"the namespace":               {files: random, change: func(in *Input) { in.App.Namespace = "test" }},
		"options of another tool":     {files: random, change: func(in *Input) { in.KustomizeBuildOptions = "--x" }, stands: true},
		"options of this tool":        {files: overlay(""), change: func(in *Input) { in.KustomizeBuildOptions = "--x" }},
		"a higher limit":              {files: random, change: func(in *Input) { in.Limits.Objects = 20_000 }, stands: true},
		"a lower limit":               {files: random, change: func(in *Input) { in.Limits.Objects = 5 }},
		"a cluster not asked":         {files: random, change: func(in *Input) { upgrade(in); addAPI("x/v1")(in) }, stands: true},
		"an API not asked after":      {files: asks, change: func(in *Input) { upgrade(in); addAPI("y/v1")(in) }, stands: true},
		"an API asked after":          {files: asks, change: addAPI("x/v1")},
		"all APIs":                    {files: printing("len .Capabilities.APIVersions", ""), change: addAPI("y/v1")},
		"all of the context":          {files: printing("toJson . | sha256sum", ""), change: addAPI("y/v1")},
		"the version":                 {files: printing(".Capabilities.KubeVersion.Minor", ""), change: upgrade},
		"the version, but not APIs":   {files: printing(".Capabilities.KubeVersion.Minor", ""), change: addAPI("y/v1"), stands: true},
		"the version a chart demands": {files: random.with(files{"app/Chart.yaml": chartFile("web") + "kubeVersion: '>1.0'"}), change: upgrade},
	} {
		t.Run(name, func(t *testing.T) {
			reads := 0
			at := func(content files) Input {
				tree := hookedTree{content.tree(t), func(string) error { reads++; return nil }}
				in := input(t, tree, c.spec)
				in.Slot, in.Refs = name, map[string]Content{"v": {Tree: tree}}
				return in
			}
			first := mustRender(t, r, at(c.files))
			next := at(c.files.with(c.edit))
			if c.change != nil {
				c.change(&next)
			}
			reads = 0
			if stands := mustRender(t, r, next) == first; stands != c.stands || stands && reads > 0 {
				t.Errorf("the result stands: %t, after %d reads; want %t", stands, reads, c.stands)
			}
		})
	}
}

func mustRender(t testing.TB, r *Renderer, in Input) *Result {
	t.Helper()
	result, err := r.Render(t.Context(), in)
	must(t, err)
	return result
}

func wantStats(t *testing.T, r *Renderer, renders, hits int64) {
	t.Helper()
	if got := r.Stats(); got != (Stats{renders, hits}) {
		t.Errorf("%+v, want %d renders and %d hits", got, renders, hits)
	}
}

func TestASlotKeepsTheLastTwoResults(t *testing.T) {
	r := newRenderer(t)
	version := func(v string) Input { return input(t, files{"app/a.yaml": config("a", v)}.tree(t), "") }
	a, b, c := version("a"), version("b"), version("c")
	for _, in := range []Input{a, b, a, b, a, c, a} {
		mustRender(t, r, in)
	}
	wantStats(t, r, 3, 4)
	mustRender(t, r, b)
	wantStats(t, r, 4, 4)

	r.Forget("other/")
	mustRender(t, r, b)
	wantStats(t, r, 4, 5)
	r.Forget("shop/")
	mustRender(t, r, b)
	wantStats(t, r, 5, 5)
}

func TestFreshReplacesOnlyItsOwnResult(t *testing.T) {
	r := newRenderer(t)
	other, in := input(t, printing("1", "").tree(t), ""), input(t, printing("randAlpha 20", "").tree(t), "")
	kept, old := mustRender(t, r, other), mustRender(t, r, in)
	in.Fresh = true
	fresh := mustRender(t, r, in)
	in.Fresh = false
	if summary(fresh) == summary(old) || mustRender(t, r, in) != fresh || mustRender(t, r, other) != kept {
		t.Error("a fresh render did not take the place of the old one, and of that alone")
	}
}

func TestWhichFailuresAreRemembered(t *testing.T) {
	try := func(t *testing.T, r *Renderer, in Input, want string) {
		t.Helper()
		_, err := r.Render(t.Context(), in)
		wantError(t, err, want)
	}
	t.Run("the source's fault, until it is mended", func(t *testing.T) {
		r, broken := newRenderer(t), overlay("components: [../part]")
		try(t, r, input(t, broken.tree(t), ""), "part")
		try(t, r, input(t, broken.with(files{"README.md": ""}).tree(t), ""), "part")
		wantStats(t, r, 1, 1)
		mustRender(t, r, input(t, broken.with(files{"part/kustomization.yaml": "{kind: Component, namePrefix: a}"}).tree(t), ""))
	})
	t.Run("a failure to read, never", func(t *testing.T) {
		r := newRenderer(t)
		in := input(t, printing("1", "").with(files{"v.yaml": ""}).tree(t), "helm: {valueFiles: [/v.yaml], ignoreMissingValueFiles: true}")
		failing := in
		// As when a store has lost the object: the cause is "does not exist", but the file is not absent.
		failing.Content.Tree = hookedTree{in.Content.Tree, func(name string) error { return map[string]error{"v.yaml": fs.ErrNotExist}[name] }}
		try(t, r, failing, "read v.yaml")
		mustRender(t, r, in)
		wantStats(t, r, 2, 0)
	})
	t.Run("a runaway, briefly", func(t *testing.T) {
		r, now := newRenderer(t), time.Now()
		r.cache.clock = func() time.Time { return now }
		in := input(t, files{"app/a.yaml": config("a", strings.Repeat("x", 200))}.tree(t), "")
		in.Limits.OutputBytes = 200
		try(t, r, in, "limits.outputSize")
		try(t, r, in, "limits.outputSize")
		wantStats(t, r, 1, 1)
		now = now.Add(runawayPause)
		try(t, r, in, "limits.outputSize")
		wantStats(t, r, 2, 1)

		mended, raised := in, in
		mended.Content.Tree, raised.Limits = files{"app/a.yaml": config("a", "x")}.tree(t), Limits{}
		mustRender(t, r, mended)
		mustRender(t, r, raised)
	})
}

func TestConcurrentRequestsShareARender(t *testing.T) {
	r := newRenderer(t)
	in := input(t, printing("randAlpha 20", "").tree(t), "")
	results := make([]*Result, 8)
	var all sync.WaitGroup
	for i := range results {
		all.Go(func() { results[i], _ = r.Render(t.Context(), in) })
	}
	all.Wait()
	for _, result := range results {
		if result == nil || result != results[0] {
			t.Fatalf("the results differ: %v", results)
		}
	}
	wantStats(t, r, 1, 7)
}

func TestOneCallersCancellationFailsNoOther(t *testing.T) {
	r := newRenderer(t)
	in := input(t, files{"app/a.yaml": config("a", "x")}.tree(t), "")
	ctx, cancel := context.WithCancel(t.Context())
	var other sync.WaitGroup
	first := in
	first.Content.Tree = hookedTree{in.Content.Tree, func(string) error {
		other.Go(func() {
			if _, err := r.Render(t.Context(), in); err != nil {
				t.Error(err)
			}
		})
		cancel()
		return ctx.Err()
	}}
	if _, err := r.Render(ctx, first); !errors.Is(err, context.Canceled) {
		t.Errorf("the cancelled call gave %v", err)
	}
	other.Wait()
}
