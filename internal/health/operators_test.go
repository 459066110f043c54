package health

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
)

var shorthand = regexp.MustCompile(`(\S+)=(\w+)(?::(\w+))?(?:@(\d+))?(?:!(\w+))?`)

func expandConditions(text string) []any {
	var all []any
	for _, m := range shorthand.FindAllStringSubmatch(text, -1) {
		c := map[string]any{"type": m[1], "status": m[2], "reason": m[3], "severity": m[5]}
		if generation, err := strconv.ParseInt(m[4], 10, 64); err == nil {
			c["observedGeneration"] = generation
		}
		all = append(all, c)
	}
	return all
}

// operatorExamples reads testdata/operators.yaml, which explains the format, and the files named like it.
func operatorExamples(t *testing.T) []example {
	t.Helper()
	files, err := filepath.Glob("testdata/operators*.yaml")
	if err != nil {
		t.Fatal(err)
	}
	var all []example
	for _, file := range files {
		all = append(all, operatorExamplesIn(t, file)...)
	}
	return all
}

func operatorExamplesIn(t *testing.T, file string) []example {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	documents, err := manifest.Documents(file, data)
	if err != nil {
		t.Fatal(err)
	}
	var all []example
	for _, document := range documents {
		table := document.Value.(map[string]any)
		for _, name := range table["kinds"].([]any) {
			group, kind, _ := strings.Cut(name.(string), "/")
			for i, entry := range table["cases"].([]any) {
				c, body := entry.([]any), map[string]any{}
				if len(c) > 3 {
					body = runtime.DeepCopyJSON(c[3].(map[string]any))
				}
				body["apiVersion"], body["kind"] = group+"/v1", kind
				manifest.SetField(body, int64(2), "metadata", "generation")
				if list := expandConditions(c[2].(string)); list != nil {
					manifest.SetField(body, list, "status", "conditions")
				}
				want := Status{argo.HealthStatusCode(c[0].(string)), c[1].(string)}
				all = append(all, example{name.(string) + ", case " + strconv.Itoa(i+1) + " " + c[2].(string), want, body})
			}
		}
	}
	return all
}

func TestOperatorRules(t *testing.T) {
	for _, e := range operatorExamples(t) {
		got, builtIn := Shown(e.body)
		if got.Code != e.want.Code || !strings.Contains(got.Message, e.want.Message) {
			t.Errorf("%s: got %q, want %q", e.name, got, e.want)
		}
		if judged := e.want.Code != ""; builtIn != judged || (got.Message != "") != judged {
			t.Errorf("%s: builtIn is %t and the message is %q", e.name, builtIn, got.Message)
		}
	}
}

func TestEveryOperatorRowHasAnExample(t *testing.T) {
	reached := map[int]bool{}
	for _, e := range operatorExamples(t) {
		first := slices.IndexFunc(operators, func(r row) bool { return r.covers(kindOf(e.body)) })
		if found := rowFor(kindOf(e.body)); found != first {
			t.Errorf("%s: row %d decides, but %d is the first to cover it", e.name, found, first)
		}
		reached[first] = true
	}
	for i, r := range operators {
		if !reached[i] {
			t.Errorf("no example reaches %s in %s", r.kinds, r.group)
		}
	}
}

func TestAnOldStatusIsNeverHealthy(t *testing.T) {
	for _, e := range operatorExamples(t) {
		whole := runtime.DeepCopyJSON(e.body)
		manifest.SetField(whole, int64(1), "status", "observedGeneration")
		if Of(whole).Code == argo.HealthStatusHealthy && !countsOtherwise[kindOf(whole)] {
			t.Errorf("%s: Healthy with an old status", e.name)
		}
		list, _ := manifest.Field(e.body, "status", "conditions").([]any)
		for _, c := range list {
			c.(map[string]any)["observedGeneration"] = int64(1)
		}
		if len(list) > 0 && Of(e.body).Code == argo.HealthStatusHealthy {
			t.Errorf("%s: Healthy with old conditions", e.name)
		}
	}
}

func TestOddShapesFromOperatorsAreExplained(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, e := range operatorExamples(t) {
		for range 50 {
			body, _ := mangle(random, e.body).(map[string]any)
			if got := Of(body); got.Code != "" && got.Message == "" && operatorRule(kindOf(body)) != nil {
				t.Fatalf("%s without a message for %v", got.Code, body)
			}
		}
	}
}
