package health

import (
	"bytes"
	"os"
	"testing"

	"k8s.io/apimachinery/pkg/util/json"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
)

type labeled struct {
	Health argo.HealthStatusCode `json:"health"`
	Object map[string]any        `json:"object"`
}

// readCorpus reads the file that HEALTH_CASES names. Each line is {"health": what Argo CD's own tests expect, "object": ...}.
func readCorpus(t *testing.T) []labeled {
	t.Helper()
	corpus := os.Getenv("HEALTH_CASES")
	if corpus == "" {
		t.Skip("set HEALTH_CASES to a file of Argo CD's health cases, as docs/development.md describes it")
	}
	data, err := os.ReadFile(corpus)
	if err != nil {
		t.Fatal(err)
	}
	var all []labeled
	for text := range bytes.Lines(data) {
		var c labeled
		if err := json.Unmarshal(text, &c); err != nil {
			t.Fatalf("line %d: %v", len(all)+1, err)
		}
		all = append(all, c)
	}
	return all
}

func (c labeled) unwell() bool {
	return c.Health == argo.HealthStatusDegraded || c.Health == argo.HealthStatusProgressing
}

func TestBuiltInRulesAgreeWithArgoCD(t *testing.T) {
	var builtIn int
	for i, c := range readCorpus(t) {
		kind := kindOf(c.Object)
		if ruleFor(kind) == nil || operatorRule(kind) != nil {
			continue
		}
		builtIn++
		if got := Of(c.Object); got.Code != c.Health {
			t.Errorf("line %d: %s is %v, want %s", i+1, kind, got, c.Health)
		}
	}
	if builtIn == 0 {
		t.Error("the corpus has no object of a built-in kind")
	}
	t.Logf("%d objects of built-in kinds", builtIn)
}

// wronglyUnfinished is the one sample that is Healthy against Argo CD's word: a SpinApp whose rollout is complete.
func (c labeled) wronglyUnfinished() bool {
	return kindOf(c.Object).Kind == "SpinApp" && c.Health == argo.HealthStatusProgressing && manifest.Field(c.Object, "status") != nil
}

func TestRulesMostlyAgreeWithArgoCD(t *testing.T) {
	all, agreed := readCorpus(t), 0
	for i, c := range all {
		kind, got := kindOf(c.Object), Of(c.Object)
		if got.Message == "" && operatorRule(kind) != nil {
			t.Errorf("line %d: %s has no message", i+1, kind)
		}
		switch {
		case got.Code == c.Health:
			agreed++
		case got.Code == "", got.Code == argo.HealthStatusHealthy && c.unwell() && !c.wronglyUnfinished():
			t.Errorf("line %d: %s is %q, want %s", i+1, kind, got, c.Health)
		default:
			t.Logf("line %d: %s is %v; Argo CD expects %s", i+1, kind, got, c.Health)
		}
	}
	t.Logf("%d of %d agree", agreed, len(all))
	if agreed*100 <= len(all)*95 {
		t.Error("that is 95% or less")
	}
}

// The samples stand in for operators that have no rule.
func TestConditionsRarelyHideTrouble(t *testing.T) {
	var unwell, hidden int
	for i, c := range readCorpus(t) {
		if !c.unwell() || operatorRule(kindOf(c.Object)) == nil {
			continue
		}
		unwell++
		if FromConditions(c.Object).Code == argo.HealthStatusHealthy {
			hidden++
			t.Logf("line %d: %s is Healthy; Argo CD expects %s", i+1, kindOf(c.Object), c.Health)
		}
	}
	t.Logf("by their conditions alone, %d of %d Degraded or Progressing objects are called Healthy", hidden, unwell)
	if hidden*100 >= unwell*5 {
		t.Error("that is 5% or more")
	}
}
