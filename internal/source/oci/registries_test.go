package oci

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/moorcd/moor/internal/reach"
	"github.com/moorcd/moor/test/certs"
	"github.com/moorcd/moor/test/chartserver"
	"github.com/moorcd/moor/test/registry"
)

const password = "marker-password"

// rig is a registry with TLS, and a request for its repository team/web.
type rig struct {
	*registry.Registry
	t          *testing.T
	ca         *certs.CA
	registries *Registries
	request    Request
}

func newRig(t *testing.T) *rig {
	r := &rig{t: t, ca: certs.New(t), registries: &Registries{Dir: t.TempDir()}}
	r.Registry = registry.Start(t, r.ca.ServerConfig())
	t.Cleanup(r.registries.Close)
	r.request = Request{URL: "oci://" + r.Host + "/team/web", Access: reach.Access{
		Credentials: reach.Credentials{Secret: "team", Username: "ci", Password: password},
		Trust:       reach.NewTrust(map[string]string{"127.0.0.1": r.ca.Cert}, ""),
	}}
	return r
}

func saying(text string) registry.Layer {
	return registry.Layer{Type: registry.Plain, Content: chartserver.Archive(chartserver.Files{"values.yaml": text})}
}

// expect resolves afresh, and checks that the error, or else the revision and values.yaml, hold some texts.
func (r *rig) expect(revision string, want ...string) {
	r.t.Helper()
	r.request.Revision, r.request.NotBefore = revision, time.Now()
	artifact, err := r.registries.Resolve(r.t.Context(), r.request)
	got := fmt.Sprint("error: ", err)
	if err == nil {
		values, _ := artifact.Tree.ReadFile("values.yaml")
		got = "got " + artifact.Revision + " " + string(values)
	}
	for _, text := range want {
		if !strings.Contains(got, text) || strings.Contains(got, password) {
			r.t.Errorf("%q: %s; want %q", revision, got, text)
		}
	}
}

// answer serves the paths that hold a text by another handler.
func (r *rig) answer(part string, handler http.HandlerFunc) {
	r.Intercept(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			if strings.Contains(request.URL.Path, part) {
				handler(w, request)
			} else {
				next.ServeHTTP(w, request)
			}
		})
	})
}

func TestArtifactRevisions(t *testing.T) {
	r, digests := newRig(t), map[string]string{}
	for _, tag := range []string{"latest", "1.2", "1.2.5", "v1.9.0", "1.10.0_b1", "1.11.0-rc.1", "2.x", "2.1.0"} {
		digests[tag] = r.Push("team/web", tag, saying(tag))
	}
	for revision, tag := range map[string]string{
		"": "latest", "1.2": "1.2", "1.x": "1.10.0_b1", "~1.9": "v1.9.0", "2.x": "2.x", "*": "2.1.0", "1.10.0+b1": "1.10.0_b1", digests["1.2.5"]: "1.2.5",
	} {
		r.expect(revision, "got "+digests[tag]+" "+tag)
	}
	r.expect("1.9", "get the manifest of 1.9", "HTTP 404")
	r.expect("../../other", "neither a version nor a range")
	r.expect("3.x", `no version matches "3.x": the highest is 2.1.0`)

	pulls := r.Requests("GET")
	if r.expect("latest", "latest"); r.Requests("GET") != pulls {
		t.Error("a tag that has not moved was pulled again")
	}
	r.expect("latest", "got "+r.Push("team/web", "latest", saying("moved"))+" moved")
	r.Fail(http.StatusServiceUnavailable)
	r.expect(digests["1.2.5"], "got "+digests["1.2.5"])
	r.expect("latest", "HTTP 503")
}

func TestChartVersions(t *testing.T) {
	r := newRig(t)
	for _, version := range []string{"1.2.0", "1.2.5+b1", "v1.3.0", "1.4.0-rc.1"} {
		r.PushChart("team", "web", version, nil)
	}
	r.Push("team/web", "0.1.0", saying("no chart"))
	r.expect("1.2.0", "got sha256:", "text: default")
	r.request.Chart = true
	for version, want := range map[string]string{"1.2.0": "1.2.0", "1.2": "1.2.5+b1", "1.2.5+b1": "1.2.5+b1", "1.3.0": "v1.3.0", "": "v1.3.0", "^1.0.0-0": "1.4.0-rc.1"} {
		r.expect(version, "got "+want+" text: default")
	}
	r.expect("1.2.5+b0", `no version matches "1.2.5+b0"`)
	r.expect("0.1.0", "0.1.0 is not a Helm chart")
	r.PushChart("team", "web", "1.2.0", chartserver.Files{"values.yaml": "again"})
	r.expect("1.2.0", "text: default")
	r.request.Fresh = true
	r.expect("1.2.0", "again")
}

func TestABareNumberIsInNoChartsRange(t *testing.T) {
	r, others := newRig(t), []string{"20240101", "1234567", "7654321-dirty.1", "v2"}
	for _, tag := range others {
		r.PushChart("team", "web", tag, nil)
	}
	r.request.Chart = true
	r.expect("*", `no version matches "*"`, "only tags such as 1.2.3")
	r.PushChart("team", "web", "1.2.0", nil)
	for _, open := range []string{"", "*", ">=1.0.0", ">=1.0.0-0", "1.x"} {
		r.expect(open, "got 1.2.0 ")
	}
	for _, tag := range others {
		r.expect(tag, "got "+tag+" ")
	}
	r.PushChart("team", "web", "1.9", nil)
	r.expect("*", "got 1.9 ")
	// For an artifact there is only Argo CD's rule, which takes them.
	r.request.Chart = false
	r.expect("*", "got "+r.Push("team/web", "20240101", saying("dated"))+" dated")
}

func TestChartThatAnOldHelmPushed(t *testing.T) {
	r := newRig(t)
	r.Push("team/web", "1.0.0", registry.Layer{Type: registry.OldChart, Content: chartserver.Chart("web", "1.0.0", nil)})
	r.request.Chart = true
	r.expect("1.0.0", "got 1.0.0 text: default")
}

func TestPagesOfTagsThatAreNotAnnounced(t *testing.T) {
	r := newRig(t)
	var tags []string
	for i := range tagsPerPage + 1 {
		tags = append(tags, fmt.Sprint("1.0.", 1000+i))
	}
	r.Push("team/web", "1.0.1999", saying("first page"))
	r.Push("team/web", "1.0.2000", saying("second page"))
	r.answer("/tags/", func(w http.ResponseWriter, request *http.Request) {
		rest := tags[slices.Index(tags, request.URL.Query().Get("last"))+1:]
		_ = json.NewEncoder(w).Encode(map[string]any{"tags": rest[:min(len(rest), tagsPerPage)]})
	})
	r.expect("1.x", "second page")
	r.answer("/tags/", func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(map[string]any{"tags": tags[:tagsPerPage]})
	})
	r.expect("1.x", "first page")
}

func TestLayersOfTheTarType(t *testing.T) {
	r, packed := newRig(t), saying("tar").Content
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		t.Fatal(err)
	}
	unpacked, _ := io.ReadAll(reader)
	// oras push gives this type to any file, also to a gzipped one.
	for _, content := range [][]byte{unpacked, packed} {
		r.expect("latest", "got "+r.Push("team/web", "latest", registry.Layer{Type: tarLayer, Content: content})+" tar")
	}
}

func TestLayersThatAreRefused(t *testing.T) {
	r := newRig(t)
	for want, layers := range map[string][]registry.Layer{
		"it has 2 layers":     {saying("a"), saying("b")},
		"it has 0 layers":     {{Type: "application/yaml", Content: []byte("a: b")}},
		"its layer has the":   {{Type: "application/vnd.docker.image.rootfs.diff.tar.gzip", Content: saying("a").Content}},
		"limits.artifactSize": {saying(strings.Repeat(" ", 1<<20))},
	} {
		r.request.MaxBytes = 1 << 20
		r.expect(r.Push("team/web", "latest", layers...), want)
	}
}

func TestContentIsVerified(t *testing.T) {
	r := newRig(t)
	digest := r.Push("team/web", "latest", saying("true"))
	r.answer("/manifests/", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("{}")) })
	r.expect(digest, "in place of "+digest)
	r.answer("/blobs/", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(saying("false").Content) })
	r.expect(digest, "download the layer", "but had announced")
	r.answer("/tags/", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Link", `<list?last=a>; rel="next"`)
		_, _ = w.Write([]byte(`{"tags": ["1.0.0"]}`))
	})
	r.expect("*", "round in a circle")
	r.expect(digest, "got "+digest+" true")
}

func TestLogins(t *testing.T) {
	for name, require := range map[string]func(*registry.Registry, string, string){
		"basic": (*registry.Registry).RequireBasic, "token": (*registry.Registry).RequireToken,
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			digest, right := r.Push("team/web", "latest", saying("private")), r.request.Access
			for range 2 {
				require(r.Registry, "ci", password)
				r.expect("latest", "got "+digest)
			}
			r.expect(digest, "got "+digest)
			r.request.Access.Username, r.request.Access.Secret = "old", "stale"
			r.expect(digest, "HTTP 401", "authentication failed with the credentials of Secret stale")
			r.request.Access.Credentials = reach.Credentials{}
			r.expect(digest, "HTTP 401", "no repository Secret")

			r.request.Access = right
			r.expect("latest", "got "+digest)
			require(r.Registry, "ci", "rotated")
			r.expect("latest", "HTTP 401", "Secret team")
		})
	}
}

func TestAnonymousTokens(t *testing.T) {
	r := newRig(t)
	r.RequireToken("", "")
	r.request.Access.Credentials = reach.Credentials{}
	r.expect("latest", "got "+r.Push("team/web", "latest", saying("public")))
}

func TestTokenServiceIsNotQuoted(t *testing.T) {
	r := newRig(t)
	r.RequireToken("ci", password)
	r.answer("/token", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintf(w, `{"echo": %q}`, password) })
	r.expect("latest", "log in: the registry's token service gave no token")
}

func TestLoginDoesNotFollowARedirect(t *testing.T) {
	for _, require := range []func(*registry.Registry, string, string){(*registry.Registry).RequireBasic, (*registry.Registry).RequireToken} {
		r := newRig(t)
		require(r.Registry, "ci", password)
		digest := r.Push("team/web", "latest", saying("stored"))
		storage := chartserver.Listen(t, r.ca.ServerConfig(), http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			if got := request.Header.Get("Authorization"); got != "" {
				t.Errorf("the storage got %q", got)
			}
			_, _ = w.Write(saying("stored").Content)
		}))
		r.answer("/blobs/", http.RedirectHandler(storage.URL, http.StatusTemporaryRedirect).ServeHTTP)
		r.expect("latest", "got "+digest+" stored")
	}
}

// A password without a name is in the body of the request for a token, which a 307 has sent again.
func TestIdentityTokenFollowsARedirectOnlyOnItsHost(t *testing.T) {
	r := newRig(t)
	r.RequireToken("", "")
	digest := r.Push("team/web", "latest", saying("private"))
	r.request.Access.Username, r.request.Access.Insecure = "", true
	other := chartserver.Listen(t, r.ca.ServerConfig(), http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		t.Errorf("another host got %q", request.PostFormValue("refresh_token"))
	}))
	r.answer("/token", http.RedirectHandler(strings.Replace(other.URL, "127.0.0.1", "localhost", 1), http.StatusTemporaryRedirect).ServeHTTP)
	r.expect("latest", "log in: the registry's token service redirects the login to another host")

	r.Intercept(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			switch request.URL.Path {
			case "/token":
				http.Redirect(w, request, "/moved", http.StatusTemporaryRedirect)
				return
			case "/moved":
				request.URL.Path, request.URL.RawQuery = "/token", "service="+request.PostFormValue("service")+"&scope="+request.PostFormValue("scope")
			}
			next.ServeHTTP(w, request)
		})
	})
	r.expect("latest", "got "+digest)
}

func TestOnlyTheSecretTurnsOffTLS(t *testing.T) {
	r := newRig(t)
	r.request.Access.Trust = nil
	r.expect("latest", "unknown authority", reach.TLSCertsConfigMap)

	plain := registry.Start(t, nil)
	plain.RequireToken("ci", password)
	digest := plain.Push("team/web", "latest", saying("plain"))
	r.request.URL = plain.Host + "/team/web"
	if r.expect("latest", "insecureOCIForceHttp"); plain.Requests("") > 0 {
		t.Error("a request went without TLS")
	}
	r.request.Access.PlainHTTP = true
	r.expect("latest", "got "+digest)
}

func TestBadAddresses(t *testing.T) {
	r := newRig(t)
	for address, want := range map[string]string{
		r.Host: "must have a name", r.Host + "/team/../web": "must have a name", r.Host + "/web:1.0": "without a tag",
		"ci:" + password + "@" + r.Host + "/web": "cannot hold a login", password + "@" + r.Host + "/web": "cannot hold a login", "oci:///web": "not the address",
	} {
		r.request.URL = address
		r.expect("latest", want)
	}
}
