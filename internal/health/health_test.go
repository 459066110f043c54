package health

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
)

type example struct {
	name string
	want Status
	body map[string]any
}

func examples(t *testing.T, files ...string) []example {
	t.Helper()
	var all []example
	for _, file := range files {
		data, err := os.ReadFile("testdata/" + file)
		if err != nil {
			t.Fatal(err)
		}
		documents, err := manifest.Documents(file, data)
		if err != nil {
			t.Fatal(err)
		}
		for _, document := range documents {
			group := document.Value.(map[string]any)
			for _, entry := range group["cases"].([]any) {
				c := entry.([]any)
				body := c[3].(map[string]any)
				body["apiVersion"], body["kind"] = group["apiVersion"], group["kind"]
				want := Status{argo.HealthStatusCode(c[1].(string)), c[2].(string)}
				all = append(all, example{group["kind"].(string) + "/" + c[0].(string), want, body})
			}
		}
	}
	return all
}

func TestRules(t *testing.T) {
	for file, fromRule := range map[string]bool{"builtin.yaml": true, "conditions.yaml": false} {
		for _, e := range examples(t, file) {
			got, builtIn := Shown(e.body)
			if got.Code != e.want.Code || !strings.Contains(got.Message, e.want.Message) {
				t.Errorf("%s: %s: got %q, want %q", file, e.name, got, e.want)
			}
			if builtIn != (fromRule && e.want.Code != "") {
				t.Errorf("%s: %s: builtIn is %t", file, e.name, builtIn)
			}
		}
	}
}

func TestFloatsCountAsWholeNumbers(t *testing.T) {
	for _, e := range append(examples(t, "builtin.yaml", "conditions.yaml"), operatorExamples(t)...) {
		data, err := json.Marshal(e.body)
		if err != nil {
			t.Fatal(err)
		}
		var floats map[string]any
		if err := json.Unmarshal(data, &floats); err != nil {
			t.Fatal(err)
		}
		want, _ := Shown(e.body)
		if got, _ := Shown(floats); got != want {
			t.Errorf("%s: got %q, want %q", e.name, got, want)
		}
	}
}

// mangle returns a copy of value with some parts replaced by values of other types.
func mangle(random *rand.Rand, value any) any {
	if random.IntN(8) == 0 {
		odd := []any{nil, "", "True", true, int64(-1), 1e300, []any{}, []any{nil, []any{}}, map[string]any{}}
		return odd[random.IntN(len(odd))]
	}
	switch value := value.(type) {
	case map[string]any:
		out := map[string]any{}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			out[key] = mangle(random, value[key])
		}
		return out
	case []any:
		var out []any
		for _, item := range value {
			out = append(out, mangle(random, item))
		}
		return out
	}
	return value
}

func TestOddShapesGetAVerdict(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, e := range examples(t, "builtin.yaml", "conditions.yaml") {
		for range 200 {
			body, _ := mangle(random, e.body).(map[string]any)
			got, _ := Shown(body)
			if got.Code == "" && ruleFor(kindOf(body)) != nil {
				t.Fatalf("no health for %v", body)
			}
		}
	}
}

func TestASignOfFailureIsNeverHealthy(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	signs := [][2]string{{"Stalled", "True"}, {"Degraded", "True"}, {"Failed", "True"}, {"Ready", "False"}, {"Synced", "False"}}
	for _, e := range examples(t, "conditions.yaml") {
		for _, sign := range signs {
			body := runtime.DeepCopyJSON(e.body)
			list, ok := manifest.Field(body, "status", "conditions").([]any)
			if !ok {
				continue
			}
			random.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
			body["status"].(map[string]any)["conditions"] = append(list, map[string]any{"type": sign[0], "status": sign[1]})
			if FromConditions(body).Code == argo.HealthStatusHealthy {
				t.Errorf("Healthy: %v", body)
			}
		}
	}
}

func TestWorse(t *testing.T) {
	order := []argo.HealthStatusCode{"", "Healthy", "Suspended", "Progressing", "Missing", "Degraded", "Unknown"}
	for i, a := range order {
		for j, b := range order {
			if got := Worse(a, b); got != order[max(i, j)] {
				t.Errorf("Worse(%q, %q) = %q", a, b, got)
			}
		}
		if got := Worse(a, "Odd"); got != argo.HealthStatusUnknown {
			t.Errorf("Worse(%q, Odd) = %q", a, got)
		}
	}
}
