package resources

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
)

func liveOf(t *testing.T, kind, text string) *manifest.Live {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	object, err := manifest.ParseLive(data, schema.GroupVersionKind{Version: "v1", Kind: kind}, manifest.Tracking{})
	if err != nil {
		t.Fatal(err)
	}
	return object
}

func TestMaskOfALiveObject(t *testing.T) {
	pod := liveOf(t, "Pod", `{metadata: {name: p, ownerReferences: [{}]}, spec: {nodeName: node-1, env: [{value: plain}, {value: forgotten}, {value: a-swordfish}]}}`)
	rendered, err := manifest.New(map[string]any{"data": map[string]any{"k": "plain"}}, manifest.Origin{})
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		given, takes, recalled bool
		shown                  string
	}{
		"takes no secrets":         {false, false, true, "node-1 plain forgotten swordfish"},
		"takes secrets":            {true, true, true, "node-1 plain"},
		"may have taken some once": {false, true, true, "node-1 plain"},
		"cannot recall them":       {false, true, false, "plain"},
	} {
		known := &manifest.Redactor{}
		if c.given {
			known.Add("swordfish")
		}
		text := encode(newMask(known, []*manifest.Object{rendered}, c.takes, c.recalled).live(pod, nil))
		shown := slices.DeleteFunc(strings.Fields("node-1 plain forgotten swordfish"), func(word string) bool { return !strings.Contains(text, word) })
		if strings.Join(shown, " ") != c.shown || !strings.Contains(text, `"name":"p"`) {
			t.Errorf("%s: got %s, want only %s shown", name, text, c.shown)
		}
	}
}

func TestMaskOfASecret(t *testing.T) {
	secret := liveOf(t, "Secret", `{metadata: {name: s, annotations: {copy: swordfish, `+manifest.LastApplied+`: '{"stringData":{"k":"earlier"}}'}}, data: {k: c3dvcmRmaXNo}}`)
	text := encode(newMask(&manifest.Redactor{}, nil, false, true).live(secret, nil))
	if strings.Contains(text, "swordfish") || strings.Contains(text, "earlier") || !strings.Contains(text, `"data":{"k":"++++++++"}`) {
		t.Error(text)
	}
}

func TestRevisionsOfARequest(t *testing.T) {
	app := &argo.Application{Spec: argo.ApplicationSpec{Sources: argo.ApplicationSources{{}, {}}}}
	for want, r := range map[string]revisions{
		",b":                     {positions: []int64{2}, each: []string{"b"}},
		"has 2 sources":          {only: "a"},
		"no source 0":            {positions: []int64{0}, each: []string{"a"}},
		"no source 3":            {positions: []int64{3}, each: []string{"a"}},
		"a position for each re": {each: []string{"a"}},
	} {
		picked, err := r.of(app)
		if err == nil && strings.Join(picked, ",") != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %q, %v; want %q", r, picked, err, want)
		}
	}
}

func TestCheckPatch(t *testing.T) {
	for _, c := range []struct {
		kind        types.PatchType
		patch, want string
	}{
		{types.MergePatchType, `{"a":1}`, ""},
		{types.JSONPatchType, `[{"op":"remove","path":"/a"}]`, ""},
		{types.ApplyYAMLPatchType, `{}`, "is none of"},
		{types.MergePatchType, `{`, "not valid JSON"},
		{types.MergePatchType, `{"data":{"k":"++++++++"}}`, "holds a mask"},
		{types.StrategicMergePatchType, `{"url":"x:(hidden)"}`, "holds a mask"},
		{types.JSONPatchType, `{}`, "a list"},
		{types.JSONPatchType, `[{"op":"test","path":"/data/k","value":"guess"}]`, "operation 1"},
		{types.JSONPatchType, `[{"op":"copy","OP":"add"}]`, "operation 1"},
	} {
		if err := checkPatch(c.kind, c.patch); (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.patch, err, c.want)
		}
	}
}

func TestLogsAreMergedByTime(t *testing.T) {
	const at = "2026-01-01T00:00:0"
	logs := func() []*podLog {
		until := time.Date(2026, 1, 1, 0, 0, 6, 0, time.UTC)
		return []*podLog{
			newPodLog("a", strings.NewReader(at+"1Z one\r\n"+at+"4Z "+strings.Repeat("x", 2*maxLine)+"\n"+at+"7Z late\n"), until),
			newPodLog("b", strings.NewReader(at+"2Z two\nno time\n"+at+"5Z \xff"), until),
			newPodLog("c", io.MultiReader(strings.NewReader(at+"3Z three\n"+at+"3Z half a sec"), iotest.ErrReader(errors.New("cut"))), until),
		}
	}
	want := []string{"a one", "b two", "b no time", "c three", "c cannot read the log of c: cut", "a xxx…", "b \uFFFD"}
	var got []string
	emit := func(l line) error {
		if len(l.text) > maxLine/2 {
			l.text = l.text[len(l.text)-len("xxx…"):]
		}
		got = append(got, l.pod+" "+l.text)
		return nil
	}
	if err := mergeLogs(logs(), emit); err != nil || !slices.Equal(got, want) {
		t.Errorf("merged: %q, %v", got, err)
	}
	got = nil
	err := followLogs(t.Context(), logs(), emit, func() error { return nil })
	if slices.Sort(got); err != nil || !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("followed: %q, %v", got, err)
	}
}

func TestLineFilter(t *testing.T) {
	for _, c := range []struct {
		filter          string
		matchCase, want bool
	}{{"", false, true}, {"ERROR", false, true}, {"ERROR", true, false}, {"!error", false, false}, {"!warn", false, true}, {"e.r", false, false}} {
		if got := lineFilter(c.filter, c.matchCase)("an Error"); got != c.want {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}
