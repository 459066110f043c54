package e2e

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/moor"
	signing "github.com/moorcd/moor/internal/signature/image"
	"github.com/moorcd/moor/test/registry"
	"github.com/moorcd/moor/test/sandbox"
)

const (
	agentWorkload = "Deployment/_control_/moor"
	agentImage    = "{.spec.template.spec.containers[0].image}"
	upgradePhase  = "{.status.upgrade.phase}"
)

// builder publishes images of Moor in a private registry.
type builder struct {
	*story
	registry *registry.Registry
	key      *ecdsa.PrivateKey
}

func (s *story) newBuilder(server *registry.Registry) builder {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	s.must(err)
	return builder{s, server, key}
}

func (b builder) unsigned(version string) string {
	return b.registry.PushImage("moor", "latest", map[string]string{signing.VersionLabel: version, "build": rand.Text()})
}

func (b builder) signed(version string) string { return b.sign(b.unsigned(version)) }

func (b builder) sign(reference string) string {
	b.must(signing.Sign(b.Context(), reference, b.key, remote.WithAuth(&authn.Basic{Username: "pull", Password: planMarker})))
	return reference
}

// pods returns the names of the agent's pods that are not being deleted, and of those that hang.
func (a *fleetAgent) pods() (all, hanging []string) {
	list, err := a.resource("Pod", a.control).List(a.Context(), metav1.ListOptions{})
	a.must(err)
	for _, pod := range list.Items {
		if pod.GetDeletionTimestamp() != nil {
			continue
		}
		if all = append(all, pod.GetName()); pod.GetAnnotations()[sandbox.Outcome] == sandbox.Hang {
			hanging = append(hanging, pod.GetName())
		}
	}
	return all, hanging
}

// passProbe plays the kubelet: it makes the new pod ready once the process that stands for it says so. It returns the pod's name.
func (a *fleetAgent) passProbe(process *sandbox.Moor) string {
	a.Helper()
	var hanging []string
	a.eventually("the new pod is there and ready", func() bool {
		_, hanging = a.pods()
		return len(hanging) == 1 && a.readiness(process) == "ok"
	})
	a.edit("Pod/_control_/"+hanging[0], fmt.Sprintf("metadata: {annotations: {%s: null}}", sandbox.Outcome))
	return hanging[0]
}

func (a *fleetAgent) readiness(process *sandbox.Moor) string {
	response, err := http.Get(process.URL + "/readyz")
	a.must(err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	a.must(err)
	return strings.TrimSpace(string(text))
}

func TestFleetUpgradeKeepsTheOldPodUntilTheNewOneReachesTheHub(t *testing.T) {
	s, server := beginHub(t), registry.Start(t, nil)
	server.RequireBasic("pull", planMarker)
	trusted, stranger := s.newBuilder(server), s.newBuilder(server)
	first := trusted.signed("v0.0.0-0")
	a := s.prepareAgent("far", agentSetup{controllers: true, create: "--env prod"})
	a.add(secret("pull", "metadata: {namespace: _control_}", "type: kubernetes.io/dockerconfigjson",
		fmt.Sprintf(`stringData: {.dockerconfigjson: '{"auths": {%q: {"username": "pull", "password": %q}}}'}`, server.Host, planMarker)))
	a.chartSecret("registry", "type: oci, insecureOCIForceHttp: 'true', url: 'oci://"+server.Host+"/moor'")
	repository, digest, _ := strings.Cut(first, "@")
	values := []string{"agent: {enabled: true, upgrades: true}", "imagePullSecrets: [{name: pull}]", fmt.Sprintf("podAnnotations: {%s: %s}", sandbox.Outcome, sandbox.Hang)}
	s.must(a.tryChart(values, "--set=image.repository="+repository+",image.tag=,image.digest="+digest))
	a.has(agentWorkload, agentImage, first)
	old := a.runInstalled()
	oldPod := a.passProbe(old)
	a.is(moor.AgentConnected)
	s.gets(a.onHub(), "{.status.imageDigest}", digest)
	s.eventually("the agent has told its version", func() bool { return s.get(a.onHub(), "{.status.version}") != "" })
	version, desk := s.get(a.onHub(), "{.status.version}"), s.desk()
	upgrade := func(code int, image string, words ...string) {
		desk.moor(code, "agent upgrade far -n _control_ --image "+image, words...)
	}
	oldPodServes := func() {
		a.has("Pod/_control_/"+oldPod, "{.status.conditions[?(@.type=='Ready')].status}{.metadata.deletionTimestamp}", "True")
	}

	good := trusted.signed(version)
	upgrade(1, repository+":latest", "by its digest")
	upgrade(1, good, "Refused", "agent.upgrade.keys")
	public, err := signing.PublicKey(trusted.key)
	s.must(err)
	keys, _ := json.Marshal(string(public))
	a.add(thing("v1", "ConfigMap", "moor-cm", "metadata: {namespace: _control_}", "data: {agent.upgrade.keys: "+string(keys)+"}"))
	s.eventually("the agent has read its keys", func() bool { return strings.Contains(s.get(a.onHub(), "{.status.settings}"), "agent.upgrade.keys") })
	upgrade(1, trusted.unsigned(version), "Refused", "not signed")
	upgrade(1, stranger.signed(version), "Refused", "other keys")
	upgrade(1, trusted.signed("v999.0.0"), "Refused", "upgrade the hub first")
	upgrade(1, trusted.sign(server.PushImage("moor", "fips", map[string]string{signing.VersionLabel: version, signing.FIPSLabel: "v1.0.0"})), "Refused", "FIPS")
	a.has(agentWorkload, "{.metadata.generation}", "1")

	// The new pod never starts, and the hub is gone too.
	upgrade(0, good+" --async")
	a.gets(agentWorkload, agentImage, good)
	a.line.Cut()
	a.edit(agentWorkload, "spec: {progressDeadlineSeconds: 1}")
	a.gets(agentWorkload, agentImage, first)
	a.edit(agentWorkload, "spec: {progressDeadlineSeconds: 600}")
	oldPodServes()
	a.line.Mend()
	s.gets(a.onHub(), upgradePhase, string(moor.UpgradeFailed))
	a.is(moor.AgentConnected)
	desk.moor(0, "agent upgrades -n _control_", "Automatic upgrade: off", "the old image is back")

	// An automatic one waits for its window.
	better := trusted.signed(version)
	s.add(thing("v1", "ConfigMap", "moor-cm", "metadata: {namespace: _control_}", fmt.Sprintf(
		"data: {fleet.upgrade.environments: 'dev, prod', fleet.upgrade.image: %q, fleet.upgrade.schedule: '0 %d * * *'}", better, (time.Now().UTC().Hour()+12)%24)))
	s.eventually("the hub waits for the window", func() bool { return strings.Contains(s.log(), "prod is next") })
	s.has(a.onHub(), upgradePhase, string(moor.UpgradeFailed))
	s.edit("ConfigMap/_control_/moor-cm", "data: {fleet.upgrade.schedule: '* * * * *', fleet.upgrade.duration: 2h}")
	s.gets(a.onHub(), upgradePhase, string(moor.UpgradeRolling))
	a.has(agentWorkload, agentImage, better)

	// The new pod runs, and cannot reach the hub at first.
	a.line.Cut()
	next := a.runInstalled()
	a.eventually("the new pod says why it is not ready", func() bool { return strings.Contains(a.readiness(next), "has not reached the hub") })
	a.check(a.readiness(old) == "ok", "without the hub, the old pod says: %s", a.readiness(old))
	oldPodServes()
	a.line.Mend()
	newPod := a.passProbe(next)
	a.eventually("only the new pod is left", func() bool {
		all, _ := a.pods()
		return len(all) == 1 && all[0] == newPod
	})
	s.must(old.Terminate())
	s.gets(a.onHub(), upgradePhase+" {.status.imageDigest}", "Done "+better[strings.Index(better, "@")+1:])
	a.is(moor.AgentConnected)
	desk.moor(0, "agent upgrades -n _control_", "Automatic upgrade: done")
	upgrade(1, first, "Refused", "cannot downgrade")
	upgrade(0, better, "far: Done")
	a.has("Pod/_control_/"+newPod, "{.metadata.deletionTimestamp}", "")
}
