package settings

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/moor"
)

func TestFindAmongAgents(t *testing.T) {
	secret := func(name, server string) Secret {
		return Secret{Name: "s-" + name, Labels: map[string]string{SecretTypeLabel: ClusterSecret}, Data: map[string][]byte{"name": []byte(name), "server": []byte(server)}}
	}
	agent := func(name string) Cluster { return AgentCluster(&moor.Agent{ObjectMeta: metav1.ObjectMeta{Name: name}}) }
	clusters := ParseClusters([]Secret{secret("both", "https://b.example"), secret("plain", "https://p.example"), secret("thief", "agent://edge")}).
		WithAgents(Clusters{agent("gone")}).WithAgents(Clusters{agent("zed"), agent("edge"), agent("both")}).WithLocal()
	for _, test := range []struct{ server, name, want string }{
		{"", "edge", "edge (agent://edge) true <nil>"},
		{"agent://zed/", "", "zed (agent://zed) true <nil>"},
		{"agent://edge", "", "edge (agent://edge) true <nil>"},
		{"agent://both", "", "both (agent://both) true <nil>"},
		{"https://b.example", "", "both (https://b.example) false <nil>"},
		{"", "plain", "plain (https://p.example) false <nil>"},
		{"", "both", "both an Agent and the Secret s-both have it"},
		{"", "thief", "server: is that of an agent"},
		{"agent://gone", "", `there is no Agent "gone"`},
		{"agent://edge", "edge", "both a server and a name"},
	} {
		found, err := clusters.Find(test.server, test.name, "default")
		if got := fmt.Sprint(found, " ", found.Agent, " ", err); !strings.Contains(got, test.want) {
			t.Errorf("%q %q: got %s", test.server, test.name, got)
		}
	}
}

func TestAnAgentsEnvironmentIsALabel(t *testing.T) {
	agent := &moor.Agent{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{moor.EnvironmentLabel: "dev", "a": "b"}}, Spec: moor.AgentSpec{Environment: "prod"}}
	if got := fmt.Sprint(AgentCluster(agent).Labels, agent.Labels); got != "map[a:b moorcd.io/environment:prod] map[a:b moorcd.io/environment:dev]" {
		t.Error(got)
	}
}
