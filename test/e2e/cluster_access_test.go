package e2e

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/moorcd/moor/api/argo"
)

// clusterProxy starts a proxy that tunnels to one cluster only, and counts the tunnels.
func (s *story) clusterProxy(far *story) (url string, tunnels *atomic.Int32) {
	tunnels = &atomic.Int32{}
	address := strings.TrimPrefix(far.cluster.Config.Host, "https://")
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect || r.Host != address {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		server, err := net.Dial("tcp", address)
		if err != nil {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		defer server.Close()
		client, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		defer client.Close()
		tunnels.Add(1)
		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(server, client) }()
		_, _ = io.Copy(client, server)
	}))
	s.Cleanup(proxy.Close)
	return proxy.URL, tunnels
}

func TestClusterLoginsRotate(t *testing.T) {
	s := begin(t)
	far := s.remote()
	s.register(far, token(far.cluster.MoorToken))
	s.deploy(app(configMap("a")), "destination: {server: '"+far.cluster.Config.Host+"/'}", syncOptions(uncollected))

	cert, key, err := far.cluster.ClientCertificate()
	s.must(err)
	proxy, tunnels := s.clusterProxy(far)
	program := filepath.Join(t.TempDir(), "login")
	s.must(os.WriteFile(program, []byte(`#!/bin/sh
echo '{"apiVersion": "client.authentication.k8s.io/v1beta1", "kind": "ExecCredential", "status": {"token": "'"$TOKEN"'"}}'`), 0o700))
	for i, login := range []string{
		"tlsClientConfig: " + string(s.encode(map[string][]byte{"certData": cert, "keyData": key})),
		fmt.Sprintf("{bearerToken: %s, proxyUrl: %q}", far.cluster.MoorToken, proxy),
		fmt.Sprintf("execProviderConfig: {command: %q, apiVersion: client.authentication.k8s.io/v1beta1, env: {TOKEN: %s}}", program, far.cluster.MoorToken),
	} {
		// So that only the next login can do the work.
		s.register(far, token("revoked-token"))
		s.loses("401")
		s.register(far, login)
		s.synced()
		s.ship(app(configMap(fmt.Sprint("c", i))))
	}
	s.check(tunnels.Load() > 0, "the proxy was not used")

	s.register(far, token(far.cluster.MoorToken))
	s.rests()
	far.wroteTimes(0, "delete")
	far.wroteTimes(0, "change")
	s.ship(without("a"))
	far.absent("ConfigMap/a")
	told := s.log() + s.events()
	s.check(!strings.Contains(told, far.cluster.MoorToken) && !strings.Contains(told, "revoked-token"), "a token is in the log or an event")
}

func TestClusterLimitedToNamespaces(t *testing.T) {
	s := beginAlone(t, "{}")
	far := s.remote()
	far.add(thing("v1", "Namespace", "second"))
	far.add(thing("v1", "ServiceAccount", "limited"))
	far.allow("limited", "_name_", "configmaps,services,secrets")
	far.allow("limited", "second", "configmaps,services")
	s.register(far, token(far.runKubectl("create token limited --namespace _name_")), "namespaces: '_name_, second'")
	// Only a sweep can find this one.
	far.add(service("left", "metadata: {namespace: second}").mark("tracking-id", "_name_:/Service:second/left").mark("installation-id", "_name_"))
	s.deploy(app(configMap("a"), configMap("b", "metadata: {namespace: second}")), toRemote, syncOptions("CreateNamespace=true, "+uncollected))
	far.goes("Service/second/left")
	far.edit("ConfigMap/second/b", "data: {k: edited}")
	far.gets("ConfigMap/second/b", value, "v")

	s.push(without("a").and(app(configMap("c", "metadata: {namespace: default}"))))
	s.reports(argo.ApplicationConditionInvalidSpecError, "default/c", "outside the namespaces")
	s.push(without("c").and(app(clusterRole("role"))))
	s.reports(argo.ApplicationConditionInvalidSpecError, "role", "clusterResources")
	s.startSync("sync: {prune: true}")
	s.check(strings.Contains(s.fails().Message, "clusterResources"), "the sync does not say why it failed")
	far.exist("ConfigMap/a")

	sha := s.push(without("role").and(app(secret("s"))))
	s.reports(argo.ApplicationConditionComparisonError, "secrets is forbidden", "second")
	s.edit("ConfigMap/_control_/argocd-cm", "data: {resource.respectRBAC: normal}")
	s.synced(sha)
	far.exist("Secret/s")
	far.absent("ConfigMap/a")
	s.push(app(secret("t", "metadata: {namespace: second}")))
	s.reports(argo.ApplicationConditionComparisonError, "secrets is forbidden", "second")

	local := s.sibling("local")
	s.edit("ConfigMap/_control_/argocd-cm", "data: {cluster.inClusterEnabled: 'false'}")
	local.create(manual)
	local.reports(argo.ApplicationConditionInvalidSpecError, "cluster.inClusterEnabled")
}

func TestClusterKeepsANamespaceThatItCannotLookInto(t *testing.T) {
	s := begin(t)
	far := s.remote()
	s.register(far, token(far.cluster.MoorToken), "{namespaces: _name_, clusterResources: 'true'}")
	s.deploy(app(configMap("a"), thing("v1", "Namespace", "unseen")), toRemote)
	s.push(without("unseen"))
	s.says("could not be listed", "deletion-approved")
	far.exist("Namespace/unseen")
}

func TestClusterScopedToAProject(t *testing.T) {
	s := begin(t)
	far := s.remote()
	s.add(project("spec: {permitOnlyProjectScopedClusters: true, destinations: null}"))
	s.register(far, token(far.cluster.MoorToken))
	sha := s.propose(app(configMap("a")), toRemote, ownProject)
	s.reports(argo.ApplicationConditionInvalidSpecError, "permitOnlyProjectScopedClusters")
	s.register(far, token(far.cluster.MoorToken), "project: _name_")
	s.synced(sha)

	// Another Secret for the same server is the same cluster to those who share an object.
	s.add(secret("_name_-alias", "metadata: {namespace: _control_, labels: {argocd.argoproj.io/secret-type: cluster}}",
		"stringData: {name: _name_-alias}", fmt.Sprintf("data: {server: %s, config: %s}", s.get(clusterSecret, "{.data.server}"), s.get(clusterSecret, "{.data.config}"))))
	other := s.sibling("other")
	s.push(in("other", configMap("a")))
	other.create("destination: {server: null, name: _name_-alias}", "source: {path: other}")
	other.reports(argo.ApplicationConditionSharedResourceWarning, "App _name_ has it")
	s.ship(without("a").and(app(configMap("b"))))
	other.synced()
	far.wroteTimes(0, "delete")
}

func TestClusterSkipped(t *testing.T) {
	s := beginAlone(t, "{}")
	s.commit(app(configMap("a")))
	s.restart(func() {
		s.add(secret("_name_-cluster", "metadata: {namespace: _control_, labels: {argocd.argoproj.io/secret-type: cluster}}",
			"stringData: {name: _name_, server: 'https://kubernetes.default.svc'}").annotate("argocd.argoproj.io/skip-reconcile", "true"))
		s.create()
	})
	// An app of no cluster shows that the controller has been through them.
	other := s.sibling("other")
	other.create("destination: {server: null, name: absent}")
	other.reports("InvalidSpecError", "no cluster")
	other.refresh()
	s.has(s.ref(), "{.status}", "")
	s.wroteNothing()
	s.edit(clusterSecret, "metadata: {annotations: null}")
	s.synced()
}
