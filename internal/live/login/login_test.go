package login

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"k8s.io/client-go/rest"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/test/sandbox"
)

func TestFixedLogins(t *testing.T) {
	s := newScene(t)
	pair := object{"caData": s.ca(), "certData": certPEM("ann"), "keyData": keyPEM()}
	for name, c := range map[string]struct {
		config object
		want   string
	}{
		"token":                     {object{"bearerToken": "abc\n"}, "abc"},
		"password":                  {object{"username": "a", "password": "b"}, "Basic YTpi"},
		"certificate":               {object{"tlsClientConfig": pair}, "CN=ann"},
		"certificate and a command": {object{"tlsClientConfig": pair, "execProviderConfig": object{"command": "false"}}, "CN=ann"},
		"insecure":                  {object{"bearerToken": "abc", "tlsClientConfig": object{"insecure": true}}, "abc"},
		"unknown authority":         {object{"tlsClientConfig": object{"caData": certPEM("other")}}, "error: unknown authority"},
		"server name":               {object{"bearerToken": "abc", "tlsClientConfig": object{"caData": s.ca(), "serverName": "example.com"}}, "abc"},
		"wrong server name":         {object{"tlsClientConfig": object{"caData": s.ca(), "serverName": "other.test"}}, "error: not other.test"},
		"token and password":        {object{"bearerToken": "hunter2", "username": "a"}, "error: cluster Secret prod: config: has both bearerToken and username"},
		"insecure with a CA":        {object{"tlsClientConfig": object{"caData": s.ca(), "insecure": true}}, "error: both insecure and caData"},
		"CA that is not PEM":        {object{"tlsClientConfig": object{"caData": []byte("hunter2")}}, "error: caData holds no certificate"},
		"no key":                    {object{"tlsClientConfig": object{"certData": certPEM("ann")}}, "error: needs both certData and keyData"},
		"wrong key":                 {object{"tlsClientConfig": object{"certData": s.ca(), "keyData": keyPEM()}}, "error: not a certificate and its key"},
		"bad Secret":                {object{"proxyUrl": "hunter2"}, "error: config: proxyUrl"},
		"unknown cloud":             {s.helper("oracle", ""), "error: must be gcp, azure, or aws"},
		"unknown flag":              {s.helper("gcp --key=hunter2", ""), "error: must be gcp, azure, or aws"},
		"no cluster name":           {s.helper("aws", ""), "error: --cluster-name NAME"},
	} {
		t.Log(name)
		got, err := s.who(c.config)
		s.expect(got, err, c.want)
	}
}

func TestDefaultsOfAConfig(t *testing.T) {
	s := newScene(t)
	config := must(s.config(clusterOf(s.api.Listener.Addr().String()+"/", object{"disableCompression": true}), nil))
	// With no Proxy, client-go takes the environment's.
	if config.Host != s.api.URL || !config.DisableCompression || config.QPS != -1 || config.UserAgent != "moor" || config.Proxy != nil {
		t.Errorf("got %v", config)
	}
}

func TestLocalCluster(t *testing.T) {
	s := newScene(t)
	local := &rest.Config{Host: s.api.URL, BearerToken: "moor", TLSClientConfig: rest.TLSClientConfig{CAData: s.ca(), CertData: certPEM("moor"), KeyData: keyPEM()}}
	for want, config := range map[string]object{
		"moorCN=moor": {"tlsClientConfig": object{"insecure": false}},
		"limited":     {"bearerToken": "limited"},
	} {
		made := must(s.config(clusterOf(argo.KubernetesInternalAPIServerAddr, config), local))
		got, err := s.post(must(rest.HTTPClientFor(made)), "", "")
		s.expect(got, err, want)
	}
	if local.BearerToken != "moor" {
		t.Error("Moor's own login has changed")
	}
}

func TestProxyURL(t *testing.T) {
	s := newScene(t)
	var login atomic.Value
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		login.Store(r.Header.Get("Proxy-Authorization"))
		server := must(net.Dial("tcp", s.api.Listener.Addr().String()))
		defer server.Close()
		client, _, err := http.NewResponseController(w).Hijack()
		defer must(client, err).Close()
		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(server, client) }()
		_, _ = io.Copy(client, server)
	}))
	defer proxy.Close()
	got, err := s.who(object{"bearerToken": "abc", "proxyUrl": strings.Replace(proxy.URL, "//", "//a:b@", 1)})
	s.expect(got, err, "abc")
	if login.Load() != "Basic YTpi" {
		t.Errorf("the proxy saw the login %v", login.Load())
	}
}

// Nothing is sent here: the test only asks which way a request would go.
func TestOnlyTheNodesServicesPassByTheProxy(t *testing.T) {
	s := newScene(t)
	choose := s.with(s.variables("https_proxy=<plain> HTTP_PROXY=<plain> NO_PROXY=inside.test")).client.Transport.(*http.Transport).Proxy
	for host, want := range map[string]bool{"outside.test": true, "inside.test": false, "169.254.0.1": false, "[fd00:ec2::1]": false} {
		if got := must(choose(&http.Request{URL: &url.URL{Scheme: "http", Host: host}})) != nil; got != want {
			t.Errorf("%s: through the proxy: %v", host, got)
		}
	}
}

func TestARealServerGetsAWriteOnceAfterItRefusedAToken(t *testing.T) {
	s := newScene(t)
	server := must(sandbox.Start(t.Context(), sandbox.Options{APIServerOnly: true}))
	defer server.Stop()
	config := s.script(`if [ -e <dir>/ran ]; then token "$GOOD"; else touch <dir>/ran; token stale; fi`, "GOOD="+server.Config.BearerToken)
	config["tlsClientConfig"] = object{"caData": server.Config.CAData}
	client := must(rest.HTTPClientFor(must(s.config(clusterOf(server.Config.Host, config), nil))))
	response, err := client.Post(server.Config.Host+"/api/v1/namespaces", "application/json", strings.NewReader(`{"metadata":{"name":"made"}}`))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusCreated {
		t.Errorf("got %s: %s", response.Status, must(io.ReadAll(response.Body)))
	}
}
