package e2e

import (
	"fmt"
	"strings"

	"k8s.io/client-go/dynamic"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/test/sandbox"
)

// toRemote is the piece of a spec that sends an app to the cluster of story.register.
const toRemote = "destination: {server: null, name: _name_}"

// uncollected lets a prune end in a cluster that has no garbage collector.
const uncollected = "PrunePropagationPolicy=background"

// remote starts a second API server with the story's namespace, and returns the story as it is told there.
// Only the steps that act on objects make sense on it.
func (s *story) remote() *story {
	s.Helper()
	started, err := sandbox.Start(s.Context(), sandbox.Options{APIServerOnly: true, Audit: true})
	s.must(err)
	s.Cleanup(started.Stop)
	client, err := dynamic.NewForConfig(started.Config)
	s.must(err)
	far, stage := *s, *s.stage
	far.stage, stage.cluster = &stage, &cluster{Cluster: started, client: client}
	far.add(thing("v1", "Namespace", s.name))
	return &far
}

func token(value string) string { return "bearerToken: " + value }

// register writes the Secret of a remote cluster, which it names after the story. login is
// merged into its config, and the pieces of YAML into its data.
func (s *story) register(far *story, login string, data ...string) {
	s.Helper()
	config := object{"tlsClientConfig": map[string]any{"caData": far.cluster.Config.CAData}}.with(login)
	fields := object{"name": s.name, "server": far.cluster.Config.Host, "config": string(s.encode(config))}.with(data...)
	stringData := "stringData: " + string(s.encode(fields))
	if s.live(clusterSecret) != nil {
		s.edit(clusterSecret, stringData)
		return
	}
	s.add(secret("_name_-cluster", "metadata: {namespace: _control_, labels: {argocd.argoproj.io/secret-type: cluster}}", stringData))
}

const clusterSecret = "Secret/_control_/_name_-cluster"

func (s *story) runKubectl(args string) string {
	s.Helper()
	output, err := s.cluster.RunKubectl(s.Context(), nil, strings.Fields(s.expand(args))...)
	s.must(err)
	return strings.TrimSpace(output)
}

// allow lets a service account of the story's namespace do all that it likes with some resources in a namespace.
func (s *story) allow(account, namespace, resources string) {
	s.Helper()
	role := account + "-" + strings.ReplaceAll(resources, ",", "-")
	s.runKubectl(fmt.Sprintf("create role %s --namespace %s --verb * --resource %s", role, namespace, resources))
	s.runKubectl(fmt.Sprintf("create rolebinding %s --namespace %s --role %[1]s --serviceaccount _name_:%[3]s", role, namespace, account))
}

// loses waits until the app says that its cluster is away, and checks that it claims to know nothing of it.
func (s *story) loses(cause ...string) {
	s.Helper()
	s.reports(argo.ApplicationConditionComparisonError, append(cause, "cluster _name_", "unreachable")...)
	status := s.app().Status
	s.check(status.Sync.Status == argo.SyncStatusCodeUnknown && status.Health.Status == argo.HealthStatusUnknown,
		"without its cluster, %s is %s and %s", s.appName, status.Sync.Status, status.Health.Status)
}
