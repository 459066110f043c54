package health

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"testing"

	"k8s.io/apimachinery/pkg/util/json"

	"github.com/moorcd/moor/api/argo"
)

// The corpus is kept beside the project. Each line is {"health": what Argo CD's own tests expect, "object": ...}.
const corpus = "../../../shared/data/health-cases.jsonl"

func TestBuiltInRulesAgreeWithArgoCD(t *testing.T) {
	data, err := os.ReadFile(corpus)
	if errors.Is(err, fs.ErrNotExist) {
		t.Skipf("no corpus at %s", corpus)
	}
	if err != nil {
		t.Fatal(err)
	}
	var line, builtIn int
	others := map[argo.HealthStatusCode]map[argo.HealthStatusCode]int{}
	for text := range bytes.Lines(data) {
		line++
		var c struct {
			Health argo.HealthStatusCode `json:"health"`
			Object map[string]any        `json:"object"`
		}
		if err := json.Unmarshal(text, &c); err != nil {
			t.Fatalf("line %d: %v", line, err)
		}
		got, _ := Shown(c.Object)
		if ruleFor(kindOf(c.Object)) == nil {
			if others[c.Health] == nil {
				others[c.Health] = map[argo.HealthStatusCode]int{}
			}
			others[c.Health][got.Code]++
			continue
		}
		builtIn++
		if got.Code != c.Health {
			t.Errorf("line %d: %s is %v, want %s", line, kindOf(c.Object), got, c.Health)
		}
	}
	if builtIn == 0 {
		t.Error("the corpus has no object of a built-in kind")
	}
	t.Logf("%d objects of built-in kinds", builtIn)
	for want, got := range others {
		t.Logf("other kinds that should be %s: %v", want, got)
	}
}
