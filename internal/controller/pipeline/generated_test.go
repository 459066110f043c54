package pipeline

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/moorcd/moor/internal/diff"
	"github.com/moorcd/moor/internal/manifest"
)

func TestVariationsOf(t *testing.T) {
	render := func(random string) []*manifest.Object {
		objects, err := manifest.Decode("chart.yaml", []byte(strings.ReplaceAll(`
{apiVersion: v1, kind: Pod, metadata: {name: steady}}
---
{apiVersion: v1, kind: Pod, metadata: {name: named, labels: {a: RANDOM}}}
---
{apiVersion: v1, kind: Pod, metadata: {generateName: one-, labels: {b: RANDOM}}}
---
{apiVersion: v1, kind: Pod, metadata: {generateName: two-}}
---
{apiVersion: v1, kind: Pod, metadata: {name: job-RANDOM}}
`, "RANDOM", random)))
		if err != nil {
			t.Fatal(err)
		}
		return objects
	}
	got := map[string]string{}
	for key, variations := range variationsOf(render("abc"), render("xyz")) {
		got[key.Name] = fmt.Sprint(diff.VaryingPaths(variations))
	}
	want := map[string]string{"named": "[[metadata labels a]]", "one-* []": "[[metadata labels b]]", "job-abc": "[[metadata name]]"}
	if d := cmp.Diff(want, got); d != "" {
		t.Errorf("(-want +got):\n%s", d)
	}
}
