package health

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/util/json"

	"github.com/moorcd/moor/api/argo"
)

// The corpus is kept beside the project. Each line is {"health": what Argo CD's own tests expect, "object": ...}.
const corpus = "../../../shared/data/health-cases.jsonl"

type labeled struct {
	Health argo.HealthStatusCode `json:"health"`
	Object map[string]any        `json:"object"`
}

func readCorpus(t *testing.T) []labeled {
	t.Helper()
	data, err := os.ReadFile(corpus)
	if errors.Is(err, fs.ErrNotExist) {
		t.Skipf("no corpus at %s", corpus)
	}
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

// operatorGroups is kept apart from the rules, so that a kind which they miss counts against them.
var operatorGroups = map[string][]string{
	"Argo":                {"*argoproj.io"},
	"cert-manager":        {"*cert-manager.io", "certmanager.k8s.io"},
	"CloudNativePG":       {"*.cnpg.io"},
	"Cluster API":         {"*cluster.x-k8s.io"},
	"Config Connector":    {"*.cnrm.cloud.google.com"},
	"Crossplane":          {"*.crossplane.io", "*.upbound.io"},
	"Elastic":             {"*.elastic.co"},
	"External Secrets":    {"*external-secrets.io", "kubernetes-client.io"},
	"Flux":                {"*.fluxcd.io"},
	"Gateway API":         {"gateway.networking.*"},
	"Istio":               {"*.istio.io"},
	"Karpenter":           {"karpenter.*"},
	"KEDA":                {"*keda.sh"},
	"Knative":             {"*.knative.dev"},
	"Prometheus Operator": {"monitoring.coreos.com"},
	"RabbitMQ":            {"rabbitmq.com"},
	"Sealed Secrets":      {"bitnami.com"},
	"Strimzi":             {"*.strimzi.io"},
}

func operatorOf(body map[string]any) string {
	for name, groups := range operatorGroups {
		if matches(kindOf(body).Group, groups...) {
			return name
		}
	}
	return ""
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

func TestOperatorRulesMostlyAgreeWithArgoCD(t *testing.T) {
	agreed, total := map[string]int{}, map[string]int{}
	for i, c := range readCorpus(t) {
		name := operatorOf(c.Object)
		if name == "" {
			continue
		}
		total[name]++
		total["all"]++
		got := Of(c.Object)
		if got.Message == "" {
			t.Errorf("line %d: %s has no message", i+1, kindOf(c.Object))
		}
		switch {
		case got.Code == c.Health:
			agreed[name]++
			agreed["all"]++
		case got.Code == argo.HealthStatusHealthy && c.unwell():
			t.Errorf("line %d: %s is Healthy, want %s", i+1, kindOf(c.Object), c.Health)
		default:
			t.Logf("line %d: %s is %v; Argo CD expects %s", i+1, kindOf(c.Object), got, c.Health)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(total)) {
		t.Logf("%s: %d of %d agree", name, agreed[name], total[name])
	}
	if total["all"] == 0 || agreed["all"]*100 < total["all"]*95 {
		t.Error("fewer than 95% agree")
	}
}

func TestConditionsRarelyHideTrouble(t *testing.T) {
	var unwell, hidden int
	for i, c := range readCorpus(t) {
		if !c.unwell() || ruleFor(kindOf(c.Object)) != nil {
			continue
		}
		unwell++
		if got, _ := Shown(c.Object); got.Code == argo.HealthStatusHealthy {
			hidden++
			t.Logf("line %d: %s is Healthy; Argo CD expects %s", i+1, kindOf(c.Object), c.Health)
		}
	}
	t.Logf("%d of %d Degraded or Progressing objects without a rule are called Healthy", hidden, unwell)
	if hidden*100 >= unwell*5 {
		t.Error("that is 5% or more")
	}
}
