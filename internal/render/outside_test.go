package render

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/moorcd/moor/internal/source"
)

// world is what a Remote has: a chart under "URL name version", a repository under
// "URL revision", and under a URL alone a file, as the content of the name "".
type world map[string]files

// served is a Remote over a world.
type served struct {
	world
	trees map[string]source.Tree
	// before is called with each request, and may refuse it.
	before func(request string) error
}

type unreachableError struct{ request string }

func (e unreachableError) Error() string {
	request, _, _ := strings.Cut(e.request, "?")
	return "nothing is at [" + request + "]"
}

func (w world) serve(t testing.TB) *served {
	s := &served{world: w, trees: map[string]source.Tree{}, before: func(string) error { return nil }}
	for request, content := range w {
		if strings.Contains(request, " ") {
			s.trees[request] = content.tree(t)
		}
	}
	return s
}

func (s *served) get(request string) (Content, error) {
	if s.world[request] == nil {
		return Content{}, unreachableError{request}
	}
	return Content{Tree: s.trees[request]}, s.before(request)
}

func (s *served) Chart(_ context.Context, repoURL, name, version string) (Content, error) {
	return s.get(repoURL + " " + name + " " + version)
}

func (s *served) Git(_ context.Context, repoURL, revision string) (Content, error) {
	return s.get(repoURL + " " + cmp.Or(revision, "HEAD"))
}

func (s *served) File(_ context.Context, url string) ([]byte, error) {
	_, err := s.get(url)
	return []byte(s.world[url][""]), err
}

// published returns a chart whose one object is named as the chart is, and holds its version and its value v.
func published(name, version string) files {
	return files{
		"Chart.yaml": "apiVersion: v2\nname: " + name + "\nversion: " + version, "values.yaml": "v: own\nexports: {out: {imported: yes!}}",
		"templates/s.yaml": config("{{ .Chart.Name }}", "{{ .Chart.Version }}-{{ .Values.v }}"),
	}
}

func dependingOn(dependencies string) files {
	return printing(".Values.imported | default .Values.v", "v: chart").with(files{"app/Chart.yaml": chartFile("web") + "dependencies: [" + dependencies + "]"})
}

// answering returns a Lookup that has JSON under "Kind namespace/name".
func answering(objects map[string]string) func(context.Context, string, string, string, string) ([]byte, error) {
	return func(_ context.Context, _, kind, namespace, name string) ([]byte, error) {
		if object := objects[kind+" "+namespace+"/"+name]; object != "" {
			return []byte(object), nil
		}
		return nil, nil
	}
}

func TestHelmRemoteDependencies(t *testing.T) {
	const db = "{name: db, version: 1.x, repository: 'https://charts.example'"
	charts := world{
		"https://charts.example db 1.x": published("db", "1.2.0"), "https://charts.example db 1.1.0": published("db", "1.1.0"),
		"https://charts.example db >=1": published("db", "2.0.0"), "@team db 1.x": published("db", "1.3.0"),
		"oci://registry.example/team db 1.x": published("db", "1.4.0"), "https://charts.example mq 1.x": published("other", "1.0.0"),
	}
	lock := func(digest string) string {
		return "dependencies: [{name: db, version: 1.1.0, repository: 'https://charts.example'}]\ndigest: sha256:" + digest
	}
	locked, byHelm2 := files{"app/Chart.lock": lock("8397d3ceed0455a73be77e8258570caccca9fdeced726ed4bc91a0c542d476fa")}, lock("0464e04a5d5cacc2aec745ae0b0c3c28123d31461f93fc3e3fbb4f4c42f3cd56")
	old := printing("1", "").with(files{"app/Chart.yaml": "apiVersion: v1\nname: web\nversion: 1.0.0", "app/requirements.yaml": "dependencies: [" + db + "}]"})
	with := func(more files) world {
		return world{"https://charts.example db 1.x": published("db", "1.2.0").with(more)}
	}
	runExamples(t, map[string]example{
		"a range":            {files: dependingOn(db + "}"), remote: charts, want: "db=1.2.0-own | a=chart", origins: "https://charts.example/db@1.x//templates/s.yaml app/templates/a.yaml"},
		"a lock":             {files: dependingOn(db + "}").with(locked), remote: charts, want: "db=1.1.0-own | a=chart"},
		"a lock with a name": {files: dependingOn("{name: db, version: 1.x, repository: '@team'}").with(locked), remote: charts, want: "db=1.1.0-own | a=chart"},
		"a stale lock":       {files: dependingOn(db + ", alias: sql}").with(locked), remote: charts, err: "app/Chart.lock: it is out of step…Chart.yaml"},
		"a lock with a hole": {files: dependingOn(db + "}").with(files{"app/Chart.lock": "dependencies: [null]"}), remote: charts, err: "out of step"},
		"requirements":       {files: old, remote: charts, want: "db=1.2.0-own | a=1"},
		"Helm 2's lock":      {files: old.with(files{"app/requirements.lock": byHelm2}), remote: charts, want: "db=1.1.0-own | a=1"},
		"its stale lock":     {files: old.with(files{"app/requirements.lock": lock("00")}), remote: charts, err: "app/requirements.lock: …requirements.yaml"},
		"by name":            {files: dependingOn("{name: db, version: 1.x, repository: '@team'}"), remote: charts, want: "db=1.3.0-own | a=chart"},
		"in a registry":      {files: dependingOn("{name: db, version: 1.x, repository: 'oci://registry.example/team'}"), remote: charts, want: "db=1.4.0-own | a=chart"},
		"two aliases": {
			files: dependingOn(db + ", alias: one}, " + db + ", alias: two}"), spec: "helm: {values: 'two: {v: given}'}", remote: charts,
			want: "one=1.2.0-own | two=1.2.0-given | a=chart",
		},
		"two versions": {
			files: dependingOn(db + ", alias: old}, {name: db, version: '>=1', repository: 'https://charts.example', alias: new}"), remote: charts,
			want: "new=2.0.0-own | old=1.2.0-own | a=chart",
		},
		"one of two versions vendored": {
			files: dependingOn(db + ", alias: old}, {name: db, version: 3.x, repository: 'https://charts.example', alias: new}").
				with(files{"app/charts/db/Chart.yaml": published("db", "3.0.0")["Chart.yaml"]}),
			remote: charts, want: "old=1.2.0-own | a=chart",
		},
		"conditions and tags": {
			files: dependingOn(db + ", alias: one, condition: one.use}, " + db + ", alias: two, tags: [t]}, " + db + ", tags: [t], condition: db.use}"),
			spec:  "helm: {values: '{one: {use: false}, tags: {t: false}, db: {use: true}}'}", remote: charts, want: "db=1.2.0-own | a=chart",
		},
		"imported values":    {files: dependingOn(db + ", import-values: [out]}"), remote: charts, want: "db=1.2.0-own | a=yes!"},
		"packed as it is":    {files: dependingOn(db + "}"), remote: with(files{".helmignore": "templates/"}), want: "db=1.2.0-own | a=chart"},
		"its schema":         {files: dependingOn(db + ", alias: sql}"), remote: with(files{"values.schema.json": `{"required": ["w"]}`}), err: "charts.example/db@1.x//values.schema.json: …'w'"},
		"its template fails": {files: dependingOn(db + "}"), remote: with(files{"templates/x.yaml": `{{ fail "no" }}`}), err: "charts.example/db@1.x//templates/x.yaml:1"},
		"its link leaves":    {files: dependingOn(db + "}"), remote: with(files{"templates/x.yaml": "-> ../../app/values.yaml"}), err: "templates/x.yaml…leads outside"},
		"another chart":      {files: dependingOn("{name: mq, version: 1.x, repository: 'https://charts.example'}"), remote: charts, err: "(mq): …is named other"},
		"no such chart":      {files: dependingOn(db + "}"), remote: world{}, err: "app/Chart.yaml: dependencies[0] (db): nothing is at"},
		"file:// out of a chart source": {
			files: files{"Chart.yaml": chartFile("web") + "dependencies: [{name: db, version: 1.x, repository: 'file://../db'}]"},
			spec:  "chart: web", err: "outside the repository",
		},
	})
}

func TestHelmValuesFromOutside(t *testing.T) {
	all := printing("toJson .Values", "")
	web := world{
		"https://files.example/v.yaml?token=" + secret: {"": "a: url"}, "https://files.example/broken.yaml": {"": "a: 1\np: *" + secret},
		"https://files.example/s.json": {"": `{"required": ["w"]}`},
	}
	values := func(layers ...string) func(*Input) {
		return func(in *Input) {
			for _, layer := range layers {
				in.Values = append(in.Values, []byte(layer))
			}
		}
	}
	runExamples(t, map[string]example{
		"a URL":            {files: all, spec: "helm: {valueFiles: ['https://files.example/v.yaml?token=" + secret + "']}", remote: web, want: `a={"a":"url"}`},
		"a broken file":    {files: all, spec: "helm: {valueFiles: ['https://files.example/broken.yaml']}", remote: web, err: "https://files.example/broken.yaml:2"},
		"never ignored":    {files: all, spec: "helm: {valueFiles: ['https://files.example/gone.yaml'], ignoreMissingValueFiles: true}", remote: web, err: "helm.valueFiles: …nothing is at"},
		"a scheme not set": {files: all, spec: "helm: {valueFiles: ['http://files.example/v.yaml?token=" + secret + "']}", remote: web, err: "helm.valuesFileSchemes…http"},
		"a file on disk": {
			files: all, spec: "helm: {valueFiles: ['file://" + t.TempDir() + "/v.yaml']}", remote: web,
			change: func(in *Input) { in.ValuesFileSchemes = []string{"file"} }, err: "cannot have the scheme file://",
		},
		"a remote schema": {files: all.with(files{"app/values.schema.json": `{"$ref": "https://files.example/s.json"}`}), remote: web, err: "app/values.schema.json: …'w'"},
		"from the cluster": {
			files: all.with(files{"app/v.yaml": "{a: file, b: file}"}), spec: "helm: {valueFiles: [v.yaml], values: 'd: inline'}",
			change: values("{b: one, c: one}", "{c: two, d: two}"), want: `a={"a":"file","b":"one","c":"two","d":"inline"}`,
		},
		"broken in the cluster": {files: all, change: values("p: *" + secret), err: "moorcd.io/helm-values-from[0]:1"},
		"shown by the chart":    {files: printing("fail .Values.v", ""), change: values("v: " + secret), err: "app/templates/a.yaml:6…(hidden)"},
		"shown as a name":       {files: chart(config("{{ .Values.v }}/", "x"), ""), change: values("v: " + secret), err: "app/templates/a.yaml: …(hidden)"},
	})
}

func TestHelmLookup(t *testing.T) {
	stored := `{"kind": "Secret", "data": {"p": "` + base64.StdEncoding.EncodeToString([]byte(secret)) + `"}}`
	cluster := func(in *Input) {
		in.Lookup = answering(map[string]string{"Widget prod/w": `{"spec": {"n": 10000000}}`, "Secret prod/s": stored, "Secret prod/": `{"items": [` + stored + `]}`})
	}
	const widget = `(lookup "example.com/v1" "Widget" "prod" "w").spec.n`
	runExamples(t, map[string]example{
		"an object":      {files: printing(widget, ""), change: cluster, want: "a=10000000"},
		"an absent one":  {files: printing(`lookup "v1" "Secret" "prod" "gone"`, ""), change: cluster, want: "a=map[]"},
		"inside tpl":     {files: printing("tpl .Values.v .", "v: '{{ "+widget+" }}'"), change: cluster, want: "a=10000000"},
		"in a subchart":  {files: chart("", "").with(files{"app/charts/db/Chart.yaml": chartFile("db"), "app/charts/db/templates/a.yaml": config("db", "v{{ "+widget+" }}")}), change: cluster, want: "db=v10000000"},
		"a secret shown": {files: printing(`(lookup "v1" "Secret" "prod" "s").data.p | b64dec | fail`, ""), change: cluster, err: "(hidden)"},
		"one of a list":  {files: printing(`(first (lookup "v1" "Secret" "prod" "").items).data.p | b64dec | fail`, ""), change: cluster, err: "(hidden)"},
	})
}

func TestWhichChangesOutsideEndAResult(t *testing.T) {
	const db, base = "https://charts.example db 1.x", "https://git.example/org/repo main"
	umbrella, remoteBase := dependingOn("{name: db, version: 1.x, repository: 'https://charts.example'}"), kustomization("resources: ['https://git.example/org/repo//base?ref=main']")
	before := world{db: published("db", "1.0.0"), base: overlay(""), "https://git.example/org/page": {"": "<html>kind 1"}, "https://git.example/org/page HEAD": {"kustomization.yaml": "resources: []"}}
	then := func(request string, content files) func(*Input) {
		return func(in *Input) {
			after := world{request: content}
			for request, content := range before {
				if after[request] == nil {
					after[request] = content
				}
			}
			in.Remote = after.serve(t)
		}
	}
	looks := printing(`lookup "v1" "ConfigMap" "prod" "c"`, "")
	cluster := func(name string) func(*Input) {
		return func(in *Input) { in.Lookup = answering(map[string]string{"ConfigMap prod/" + name: `{"a": 1}`}) }
	}
	r := newRenderer(t)
	for name, c := range map[string]struct {
		files  files
		change func(*Input)
		stands bool
	}{
		"the same chart again":         {umbrella, then(db, published("db", "1.0.0")), true},
		"a range that moves":           {umbrella, then(db, published("db", "1.1.0")), false},
		"a version pushed anew":        {umbrella, then(db, published("db", "1.0.0").with(files{"values.yaml": "v: new"})), false},
		"a remote base's file":         {remoteBase, then(base, overlay("").with(files{"base/web.yaml": config("a", "x")})), false},
		"beside a remote base":         {remoteBase, then(base, overlay("namePrefix: p")), true},
		"a repository's web page":      {kustomization("resources: ['https://git.example/org/page']"), then("https://git.example/org/page", files{"": "<html>kind 2"}), true},
		"an object that appears":       {looks, cluster("c"), false},
		"another object":               {looks, cluster("d"), true},
		"values from the cluster":      {looks, func(in *Input) { in.Values = [][]byte{[]byte("a: 1")} }, false},
		"values that no chart reads":   {remoteBase, func(in *Input) { in.Values = [][]byte{[]byte("a: 1")} }, true},
		"keys with nothing to decrypt": {looks, func(in *Input) { in.KeysID = "other" }, true},
		"other keys":                   {files{"app/a.yaml": sealed(config("a", "«x»"))}, func(in *Input) { in.KeysID = "other" }, false},
	} {
		t.Run(name, func(t *testing.T) {
			in := input(t, c.files.tree(t), "")
			in.Slot, in.Remote, in.Decrypt = name, before.serve(t), unseal
			first := mustRender(t, r, in)
			c.change(&in)
			if stands := mustRender(t, r, in) == first; stands != c.stands {
				t.Errorf("the result stands: %t", stands)
			}
		})
	}
}

func TestAFailureOutsideIsReturnedAndNeverRemembered(t *testing.T) {
	// It wraps what would be remembered if the render itself had met it.
	down := fmt.Errorf("%w: %w", unreachableError{"down"}, Limits{}.TimeError())
	const random = "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ randAlpha 20 | lower }}}}"
	for name, content := range map[string]files{
		"a chart":  dependingOn("{name: db, version: 1.x, repository: 'https://charts.example'}").with(files{"app/templates/r.yaml": random}),
		"a base":   kustomization("resources: ['git@git.example:org/repo/base']"),
		"a file":   kustomization("configMapGenerator: [{name: c, files: ['https://files.example/f']}]"),
		"a lookup": chart(`{{ $_ := lookup "v1" "Secret" "prod" "s" }}`+random, ""),
		"a key":    {"app/a.yaml": sealed(config("a", "«x»"))},
	} {
		t.Run(name, func(t *testing.T) {
			r, in, failure := newRenderer(t), input(t, content.tree(t), ""), down
			remote := world{"https://charts.example db 1.x": published("db", "1.0.0"), "git@git.example:org/repo HEAD": overlay(""), "https://files.example/f": {"": "x"}}.serve(t)
			in.Remote, remote.before = remote, func(string) error { return failure }
			in.Lookup = func(context.Context, string, string, string, string) ([]byte, error) { return nil, failure }
			in.Decrypt = func(ctx context.Context, name string, data []byte) ([]byte, error) {
				plain, err := unseal(ctx, name, data)
				return plain, errors.Join(err, failure)
			}
			if _, err := r.Render(t.Context(), in); !errors.As(err, &unreachableError{}) {
				t.Fatalf("the error is %v", err)
			}
			failure = nil
			first := mustRender(t, r, in)
			failure = down
			if _, err := r.Render(t.Context(), in); name != "a key" && !errors.As(err, &unreachableError{}) {
				t.Errorf("with a kept result, the error is %v", err)
			}
			if failure = nil; mustRender(t, r, in) != first {
				t.Error("the outage ended the result")
			}
		})
	}
}

func TestASlowServerHoldsUpOnlyItsOwnApp(t *testing.T) {
	r := newRenderer(t)
	r.Children = 1
	slow := input(t, kustomization("resources: ['git@git.example:org/repo/base']").tree(t), "")
	remote, asked, answer := world{"git@git.example:org/repo HEAD": overlay("")}.serve(t), make(chan struct{}), make(chan struct{})
	var requests atomic.Int32
	slow.Slot, slow.Remote, remote.before = "slow", remote, func(string) error {
		if requests.Add(1) == 1 {
			close(asked)
		}
		<-answer
		return nil
	}
	var waiting sync.WaitGroup
	waiting.Go(func() {
		if result, err := r.Render(t.Context(), slow); err != nil || summary(result) != "web" {
			t.Errorf("the slow app gave %v, %v", result, err)
		}
	})
	<-asked
	_, err := r.Render(t.Context(), input(t, printing("1", "").tree(t), ""))
	close(answer)
	waiting.Wait()
	if must(t, err); requests.Load() != 1 {
		t.Errorf("the server was asked %d times", requests.Load())
	}
}

// countedTree counts the IDs that a tree is asked for.
type countedTree struct {
	source.Tree
	ids *int
}

func (c countedTree) ID(name string) (string, error) { *c.ids++; return c.Tree.ID(name) }

func TestAChartIsCheckedByOneID(t *testing.T) {
	r, ids := newRenderer(t), 0
	big := published("web", "1.0.0").with(files{"Chart.yaml": chartFile("web") + "dependencies: [{name: db, version: 1.x, repository: '@team'}]"})
	for i := range 100 {
		big[fmt.Sprintf("files/%d.txt", i)] = "text"
	}
	in := input(t, countedTree{big.tree(t), &ids}, "{chart: web, path: ''}")
	remote := world{"@team db 1.x": big.with(published("db", "1.0.0"))}.serve(t)
	in.Remote, remote.trees["@team db 1.x"] = remote, countedTree{remote.trees["@team db 1.x"], &ids}
	first := mustRender(t, r, in)
	if mustRender(t, r, in) != first || ids != 4 {
		t.Errorf("a render and a hit asked for %d IDs of two charts", ids)
	}
	if facts := r.cache.slots[in.Slot].kept[0].reads.facts; len(facts) > 10 {
		t.Errorf("%d facts are kept", len(facts))
	}
	in.Content.Tree = big.with(files{"files/1.txt": "other"}).tree(t)
	if mustRender(t, r, in) == first {
		t.Error("the result stands for another chart")
	}
}
