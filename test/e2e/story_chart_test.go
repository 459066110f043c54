package e2e

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/moorcd/moor/test/sandbox"
)

// The profiles of the chart.
const (
	clusterWide      = "cluster-wide"
	namespaced       = "namespaced"
	highAvailability = "high-availability"
	headless         = "headless"
)

// profileValues are what each profile is installed with.
var profileValues = map[string]string{
	clusterWide:      "namespaces: []",
	namespaced:       "namespaces: [_name_, _control_]",
	highAvailability: "highAvailability: true",
	headless:         "headless: true",
}

var profile = flag.String("profile", "", "install every Moor with the chart, in this `profile` (default: only the shared one, cluster-wide)")

// plaintext is given to all Moors whose API the stories call.
const plaintext = "server: {plaintext: true}"

// restricted makes a namespace refuse pods that the restricted Pod Security level does.
const restricted = "metadata: {labels: {pod-security.kubernetes.io/enforce: restricted}}"

// startShared installs the chart for the stories that share a Moor, and starts its replicas.
// A standby comes first, so that it gets their calls and webhooks.
func startShared(ctx context.Context) error {
	values, known := profileValues[*profile]
	switch {
	case *profile == "":
		values = profileValues[clusterWide]
	case !known:
		return fmt.Errorf("-profile: %q is none of %v", *profile, slices.Sorted(maps.Keys(profileValues)))
	case *profile == namespaced:
		// No list of namespaces suits all stories, so each has its own Moor.
		return nil
	}
	if err := shared.cluster.InstallChart(ctx, sharedControlNamespace, []byte(values+"\n"+plaintext), "--create-namespace"); err != nil {
		return err
	}
	for range map[bool]int{false: 1, true: 2}[*profile == highAvailability] {
		moor, err := shared.cluster.StartInstalled(ctx, shared.binary, sharedControlNamespace)
		if err != nil {
			return err
		}
		shared.replicas = slices.Insert(shared.replicas, 0, moor)
	}
	return nil
}

// beginEmpty starts a story with a control namespace that enforces restricted Pod Security, and no Moor.
// The story installs one, and then calls runInstalled.
func beginEmpty(t *testing.T) *story {
	t.Helper()
	if *profile != "" {
		t.Skip("it installs Moor by itself, whatever -profile says")
	}
	s := newStory(t)
	s.cluster = shared.cluster
	s.prepare(restricted)
	s.open()
	return s
}

// helm runs helm in the control namespace. It must succeed.
func (s *story) helm(args string) string {
	s.Helper()
	output, err := s.cluster.RunHelm(s.Context(), nil, append(strings.Fields(s.expand(args)), "--namespace", s.control)...)
	s.must(err)
	return output
}

// tryChart installs or upgrades the release "moor" with real helm. Its installationID is the story's name, unless the values say otherwise.
func (s *story) tryChart(values []string, flags ...string) error {
	s.Helper()
	return s.cluster.InstallChart(s.Context(), s.control, s.encode(object{"installationID": s.name}.with(values...)), flags...)
}

// installChart is tryChart for values that must be taken.
func (s *story) installChart(values ...string) {
	s.Helper()
	s.must(s.tryChart(values))
}

// runInstalled starts bin/moor as a replica of the workload in the control namespace: with its service account, arguments and variables.
func (s *story) runInstalled(flags ...string) *sandbox.Moor {
	s.Helper()
	moor, err := s.cluster.StartInstalled(s.Context(), shared.binary, s.control, flags...)
	s.must(err)
	s.replicas = append(s.replicas, moor)
	return moor
}

// startMoor starts a replica of the story's own Moor. program is bin/moor, or a script that runs it.
func (s *story) startMoor(program string, flags ...string) *sandbox.Moor {
	s.Helper()
	start := s.cluster.StartMoor
	if *profile != "" {
		s.enterProfile()
		start = s.cluster.StartInstalled
	}
	moor, err := start(s.Context(), program, s.control, flags...)
	s.must(err)
	return moor
}

// enterProfile installs the chart in the profile that the flag names, unless it is there.
func (s *story) enterProfile() {
	s.Helper()
	if s.live("ServiceAccount/_control_/moor") == nil {
		s.installProfile(profileValues[*profile])
	}
}

func (s *story) installProfile(values string) {
	s.Helper()
	// The story's argocd-cm has its installationID, or it has none on purpose.
	s.must(s.tryChart([]string{values, plaintext, "installationID: ''", "crds: {install: false}"}, "--disable-openapi-validation"))
}

// widenProfile gives a namespaced Moor a namespace that the story has made, as its operator would.
func (s *story) widenProfile(namespace string) {
	s.Helper()
	if *profile != namespaced {
		return
	}
	if listed := s.get("ConfigMap/_control_/moor-installation", "{.data.namespaces}"); listed != noObject {
		s.installProfile(fmt.Sprintf("namespaces: [%s, %s]", listed, namespace))
	}
}

// notIn skips a story that cannot be told in a profile.
func (s *story) notIn(name, reason string) {
	s.Helper()
	if *profile == name {
		s.Skipf("not in the profile %s: %s", name, reason)
	}
}

func (s *story) needsThePort() {
	s.Helper()
	s.notIn(headless, "it calls the API or sends a webhook")
}

func (s *story) needsAMissingNamespace() {
	s.Helper()
	s.notIn(namespaced, "it deploys to a namespace that does not exist, where Moor can have no Role")
}

var clusterScoped = regexp.MustCompile(`(?m)^kind: (Namespace|ClusterRole|CustomResourceDefinition)$|CreateNamespace=true`)

// needsScopeFor skips a story whose manifest asks a namespaced Moor for more than it may do.
func (s *story) needsScopeFor(manifest string) {
	s.Helper()
	if found := clusterScoped.FindString(manifest); found != "" {
		s.notIn(namespaced, "it deploys a cluster-scoped object, with "+found)
	}
}
