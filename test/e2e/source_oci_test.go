package e2e

import (
	"crypto/tls"
	"net/http"
	"testing"

	"github.com/moorcd/moor/test/certs"
	"github.com/moorcd/moor/test/chartserver"
	"github.com/moorcd/moor/test/registry"
)

func TestSourceOCIChartWithTokens(t *testing.T) {
	mendsAccess(t, func(s *story, config *tls.Config) (url, fields, source string) {
		server := registry.Start(s, config)
		server.RequireToken("ada", chartPassword)
		server.PushChart("team", "web", "1.0.0", nil)
		url = server.Host + "/team"
		return url, "type: helm, enableOCI: 'true'", fromChart(url, "1.0.0")
	})
}

func TestSourceOCIArtifactWithBasicLogin(t *testing.T) {
	mendsAccess(t, func(s *story, config *tls.Config) (url, fields, source string) {
		server := registry.Start(s, config)
		server.RequireBasic("ada", chartPassword)
		server.PushChart("team", "web", "1.0.0", nil)
		url = "oci://" + server.Host + "/team/web"
		return url, "type: oci", "source: {repoURL: '" + url + "', targetRevision: 1.0.0, path: .}"
	})
}

func TestSourceOCIChartVersions(t *testing.T) {
	s, ca := begin(t), certs.New(t)
	server, client := registry.Start(t, ca.MutualConfig()), ca.Client()
	for _, version := range []string{"0.9.0", "1.0.0", "1.2.0-rc.1", "2.0.0"} {
		server.PushChart("team", "web", version, nil)
	}
	s.chartSecret("tls", "type: helm, enableOCI: 'true', insecure: 'true', url: '"+server.Host+"', "+
		"tlsClientCertData: "+string(s.encode(client.Cert))+", tlsClientCertKey: "+string(s.encode(client.Key)))
	s.create(fromChart(server.Host+"/team", "1.x"))
	s.comesTo("ConfigMap/web", "1.0.0 default")
	server.PushChart("team", "web", "1.1.0+build.5", nil)
	s.refresh()
	s.synced("1.1.0+build.5")

	s.change(fromChart("oci://"+server.Host+"/team", "2.0.0"))
	s.synced("2.0.0")
	digest := server.PushChart("team", "web", "2.1.0", nil)
	s.change(fromChart("oci://"+server.Host+"/team/web", "2.1.0"))
	s.synced(digest)
	s.has("ConfigMap/web", value, "2.1.0 default")
}

func TestSourceOCIChartFollowsAPackageEvent(t *testing.T) {
	s, server := beginAlone(t, "{timeout.reconciliation: 0s}"), registry.Start(t, nil)
	server.PushChart("team", "web", "1.0.0", nil)
	s.chartSecret("plain", "type: helm, enableOCI: 'true', insecureOCIForceHttp: 'true', url: '"+server.Host+"'")
	s.create(fromChart(server.Host+"/team", "1.x"))
	s.comesTo("ConfigMap/web", "1.0.0 default")

	server.PushChart("team", "web", "1.1.0", nil)
	event := gitHost{
		body: object{"package": object{"package_version": object{
			"package_url": server.Host + "/team/web:1.1.0", "container_metadata": object{"tag": object{"name": "1.1.0"}},
		}}},
		headers: func(string, string) map[string]string { return map[string]string{"X-GitHub-Event": "package"} },
	}
	s.check(s.deliver(event, "") == http.StatusOK, "the event was refused")
	s.synced("1.1.0")
}

func TestSourceOCIArtifact(t *testing.T) {
	s, server := begin(t), registry.Start(t, nil)
	push := func(tag, text string) string {
		return server.Push("team/config", tag, registry.Layer{Type: registry.Plain, Content: chartserver.Archive(chartserver.Files{
			"base/a.yaml": string(s.encode(configMap("a", "data: {k: "+text+"}"))), "base/kustomization.yaml": "resources: [a.yaml]",
			"app/kustomization.yaml": "resources: [../base]",
		})})
	}
	url, first := "oci://"+server.Host+"/team/config", push("stable", "first")
	s.chartSecret("plain", "type: oci, insecureOCIForceHttp: 'true', url: '"+url+"'")
	s.create("source: {repoURL: '"+url+"', targetRevision: stable}", "syncPolicy: {automated: {allowEmpty: true}}")
	s.comesTo("ConfigMap/a", "first")
	s.synced(first)
	second := push("stable", "second")
	s.refresh()
	s.synced(second)
	s.has("ConfigMap/a", value, "second")

	server.Fail(http.StatusBadGateway)
	s.comesToSay(url, "manifest of stable", "502")
	server.Intercept(nil)
	server.Push("team/config", "stable", registry.Layer{Type: "application/yaml", Content: []byte("{}")})
	s.comesToSay("0 layers")
	s.wroteTimes(0, "delete")

	s.change("source: {targetRevision: '" + first + "'}")
	s.synced(first)
	s.has("ConfigMap/a", value, "first")
}
