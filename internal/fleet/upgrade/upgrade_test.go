package upgrade

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/yaml"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/fleet/wire"
)

// deploymentOf reads a sound Deployment, and then changes to it.
func deploymentOf(t *testing.T, changes string) *appsv1.Deployment {
	t.Helper()
	const sound = `{metadata: {generation: 2}, status: {observedGeneration: 2, replicas: 1, updatedReplicas: 1, availableReplicas: 1},
spec: {strategy: {rollingUpdate: {maxUnavailable: 0}}, template: {spec: {containers: [{name: moor, image: new, readinessProbe: {httpGet: {path: /readyz}}}]}}}}`
	var d appsv1.Deployment
	for _, text := range []string{sound, changes} {
		if err := yaml.Unmarshal([]byte(text), &d); err != nil {
			t.Fatal(err)
		}
	}
	return &d
}

func TestHowAnUpgradeEnds(t *testing.T) {
	const late = "spec: {progressDeadlineSeconds: 59}"
	began := time.Unix(0, 0)
	for changes, want := range map[string]string{
		late:                              "Done new",
		"status: {observedGeneration: 1}": "Rolling new",
		"status: {replicas: 2}":           "Rolling new",
		"status: {availableReplicas: 0}":  "Rolling new",
		late + "\nstatus: {replicas: 2}":  "Failed old",
		"spec: {progressDeadlineSeconds: 59, replicas: 2}":                     "Rolling new",
		"spec: {template: {spec: {containers: [{name: moor, image: other}]}}}": "Failed other",
	} {
		c, image, ended := conclude(deploymentOf(t, changes), course{From: "old", To: "new", Began: began, Phase: moor.UpgradeRolling}, began.Add(time.Minute))
		if got := fmt.Sprint(c.Phase, " ", image); got != want || ended == (c.Phase == moor.UpgradeRolling) {
			t.Errorf("%s: %s, ended %t", changes, got, ended)
		}
	}
}

func TestADeploymentThatWouldDropTheOldPodIsNotChanged(t *testing.T) {
	for changes, want := range map[string]string{
		"{}": "<nil>",
		"spec: {strategy: {rollingUpdate: {maxUnavailable: 0%}}}":                                 "<nil>",
		"spec: {strategy: {rollingUpdate: {maxUnavailable: 25%}}}":                                "maxUnavailable 0",
		"spec: {strategy: {type: Recreate, rollingUpdate: null}}":                                 "maxUnavailable 0",
		"spec: {template: {spec: {containers: [{readinessProbe: {httpGet: {path: /healthz}}}]}}}": "/readyz",
		"spec: {template: {spec: {containers: [{name: other}]}}}":                                 "no container",
		"spec: {paused: true}": "paused",
	} {
		if err := unsafe(deploymentOf(t, changes)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: %v", changes, err)
		}
	}
}

func TestAPullSecretIsUsedOnlyForItsOwnRegistry(t *testing.T) {
	config := []byte(`{"auths": {"https://example.com/v2/": {"auth": "aG9zdDp4"}, "example.com/team": {"username": "team"}, "example.com:5000": {"username": "port"}}}`)
	for text, want := range map[string]string{
		"example.com/moor": "host", "example.com/team/moor": "team", "example.com/teams/moor": "host", "example.com:5000/moor": "port", "example.com.example.org/moor": "",
	} {
		repository, err := name.NewRepository(text)
		if login, found := loginFor(config, repository); err != nil || login.Username != want || found != (want != "") {
			t.Errorf("%s: %q, %v", text, login.Username, err)
		}
	}
}

func TestWhatTheHubTakesFromAReport(t *testing.T) {
	for _, c := range []struct {
		stored moor.UpgradePhase
		report wire.UpgradeReport
		want   moor.UpgradePhase
	}{
		{moor.UpgradeAsked, wire.UpgradeReport{ID: "this", Phase: moor.UpgradeRolling}, moor.UpgradeRolling},
		{moor.UpgradeAsked, wire.UpgradeReport{ID: "earlier", Phase: moor.UpgradeDone}, moor.UpgradeAsked},
		{moor.UpgradeAsked, wire.UpgradeReport{ID: "this", Phase: "Novel", Digest: "junk"}, moor.UpgradeAsked},
		{moor.UpgradeLapsed, wire.UpgradeReport{ID: "this", Phase: moor.UpgradeAsked}, moor.UpgradeLapsed},
		{moor.UpgradeLapsed, wire.UpgradeReport{ID: "this", Phase: moor.UpgradeDone}, moor.UpgradeDone},
		{moor.UpgradeRolling, wire.UpgradeReport{}, moor.UpgradeFailed},
	} {
		status := moor.AgentStatus{Upgrade: &moor.AgentUpgrade{ID: "this", Phase: c.stored}}
		if changed := take(&status, &c.report, time.Now()); status.Upgrade.Phase != c.want || changed != (c.want != c.stored) {
			t.Errorf("%+v: %s, changed %t", c, status.Upgrade.Phase, changed)
		}
	}
}
