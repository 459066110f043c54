package gate

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/moorcd/moor/api/argo"
)

// localized returns a project's limits as a hub has them for the agent edge, and as that agent has them.
func localized(spec argo.AppProjectSpec) (hub, agent Limits) {
	hub = Limits{Project: &argo.AppProject{Spec: spec}, Server: "agent://edge", Name: "edge"}
	return hub, Limits{Project: &argo.AppProject{Spec: hub.Localized()}, Server: argo.KubernetesInternalAPIServerAddr, Name: "renamed"}
}

func TestLocalizedPermitsTheSameNamespaces(t *testing.T) {
	var entries []argo.ApplicationDestination
	for _, server := range []string{"", "*", "agent://*", "!agent://edge", "!agent://other", argo.KubernetesInternalAPIServerAddr, "["} {
		for _, name := range []string{"", "edge", "!edge", "!other", "renamed"} {
			for _, namespace := range []string{"*", "shop", "!shop"} {
				entries = append(entries, argo.ApplicationDestination{Server: server, Name: name, Namespace: namespace})
			}
		}
	}
	for _, first := range entries {
		for _, second := range entries {
			hub, agent := localized(argo.AppProjectSpec{Destinations: []argo.ApplicationDestination{first, second}})
			for _, namespace := range []string{"shop", "bank"} {
				if want, got := hub.Destination(namespace), agent.Destination(namespace); (want == nil) != (got == nil) {
					t.Fatalf("%+v and %+v, in %s: the hub says %v, and the agent %v", first, second, namespace, want, got)
				}
			}
		}
	}
}

func TestLocalizedHasTheSameWindows(t *testing.T) {
	now := time.Date(2030, 1, 1, 0, 30, 0, 0, time.UTC)
	for _, clusters := range [][]string{nil, {"edge"}, {"agent://*"}, {"other"}, {"renamed", argo.KubernetesInternalAPIServerAddr}, {"["}} {
		for _, apps := range [][]string{nil, {"web"}, {"db"}} {
			for _, and := range []bool{false, true} {
				w := &argo.SyncWindow{Kind: "deny", Schedule: "0 0 * * *", Duration: "1h", Clusters: clusters, Applications: apps, UseAndOperator: and}
				hub, agent := localized(argo.AppProjectSpec{SyncWindows: argo.SyncWindows{w}})
				if want, got := hub.Windows("web", "shop").Closed(now, time.Time{}, false), agent.Windows("web", "shop").Closed(now, time.Time{}, false); (want == "") != (got == "") {
					t.Errorf("%+v: the hub says %q, and the agent %q", w, want, got)
				}
			}
		}
	}
}

func TestLocalizedTellsOfNothingElse(t *testing.T) {
	_, agent := localized(argo.AppProjectSpec{
		SourceRepos:  []string{"https://user:hidden@git.example/a", "git@git.example:b", "*"},
		Destinations: []argo.ApplicationDestination{{Server: "https://hidden.example", Namespace: "*"}, {Name: "!hidden", Namespace: "shop"}},
		Roles:        []argo.ProjectRole{{Name: "hidden"}}, SourceNamespaces: []string{"hidden"},
		SyncWindows: argo.SyncWindows{{Clusters: []string{"hidden"}}, {Clusters: []string{"hidden", "edge"}}},
		DestinationServiceAccounts: []argo.ApplicationDestinationServiceAccount{
			{Server: "https://*", DefaultServiceAccount: "hidden"}, {Server: "agent://*", Namespace: "shop", DefaultServiceAccount: "deployer"},
		},
	})
	spec := agent.Project.Spec
	if text, _ := json.Marshal(spec); strings.Contains(string(text), "hidden") {
		t.Errorf("got %s", text)
	}
	if got := fmt.Sprint(spec.SourceRepos, spec.DestinationServiceAccounts); got != "[https://git.example/a git@git.example:b *] [{https://kubernetes.default.svc shop deployer}]" {
		t.Error(got)
	}
}
