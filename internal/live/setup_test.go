package live

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/test/sandbox"
)

var (
	server *sandbox.Cluster
	admin  *Conn

	configMaps = manifest.Resource{GroupVersionKind: manifest.ConfigMapKind.WithVersion("v1"), Plural: "configmaps", Namespaced: true}
	secrets    = manifest.Resource{GroupVersionKind: manifest.SecretKind.WithVersion("v1"), Plural: "secrets", Namespaced: true}
	namespaces = manifest.Resource{GroupVersionKind: manifest.NamespaceKind.WithVersion("v1"), Plural: "namespaces"}
	services   = manifest.Resource{GroupVersionKind: schema.GroupVersionKind{Group: "apiregistration.k8s.io", Version: "v1", Kind: "APIService"}, Plural: "apiservices"}
)

func TestMain(m *testing.M) {
	var err error
	if server, err = sandbox.Start(context.Background(), sandbox.Options{APIServerOnly: true}); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer server.Stop()
	admin = must(Dial(server.Config))
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// scene is a view of the server, and a namespace of the test's own. Apps are named after it.
type scene struct {
	*testing.T
	*Cluster
	namespace, a, b string
	// before, if set, sees each of the view's requests, and may delay or fail it.
	before atomic.Pointer[func(*http.Request) error]
	told   sync.Map
}

var scenes atomic.Int32

func newScene(t *testing.T) *scene {
	s := &scene{T: t, namespace: fmt.Sprint("scene-", scenes.Add(1))}
	s.a, s.b = s.namespace+"-a", s.namespace+"-b"
	config := rest.CopyConfig(server.Config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(r *http.Request) (*http.Response, error) {
			if before := s.before.Load(); before != nil {
				if err := (*before)(r); err != nil {
					return nil, err
				}
			}
			return next.RoundTrip(r)
		})
	})
	s.Cluster = must(Connect(t.Context(), config, Options{
		Changed:  func(app string) { s.told.Store(app, true) },
		Excluded: func(kind schema.GroupKind) bool { return kind.Kind == "ServiceAccount" },
	}))
	s.put(namespaces, s.namespace, "", nil)
	return s
}

func (s *scene) key(resource manifest.Resource, name string) manifest.Key {
	key := manifest.Key{Group: resource.Group, Kind: resource.Kind, Name: name}
	if resource.Namespaced {
		key.Namespace = s.namespace
	}
	return key
}

func (s *scene) applying(resource manifest.Resource, name, owner string, body map[string]any) manifest.Request {
	if body == nil {
		body = map[string]any{}
	}
	key := s.key(resource, name)
	body["apiVersion"], body["kind"] = resource.ToAPIVersionAndKind()
	manifest.SetField(body, name, "metadata", "name")
	if owner != "" {
		manifest.Tracking{}.Mark(body, key, manifest.Claim{App: owner})
	}
	return manifest.Request{
		Method: http.MethodPatch, Path: resource.Path(key.Namespace, name) + "?fieldManager=test",
		ContentType: "application/apply-patch+yaml", Body: must(json.Marshal(body)),
	}
}

// put writes an object behind the view's back.
func (s *scene) put(resource manifest.Resource, name, owner string, body map[string]any) []byte {
	return must(admin.Send(s.Context(), s.applying(resource, name, owner, body)))
}

func (s *scene) remove(resource manifest.Resource, name string) {
	must(admin.Send(s.Context(), manifest.Request{Method: http.MethodDelete, Path: resource.Path(s.key(resource, name).Namespace, name)}))
}

func (s *scene) follow(app string, interest Interest) {
	s.Follow(app, interest)
	for resource := range interest {
		<-s.Listing(resource)
	}
}

// names returns what the view holds for an app, or its error.
func (s *scene) names(app string, resource manifest.Resource) string {
	objects, err := s.Objects(s.Context(), app, resource)
	if err != nil {
		return "error: " + err.Error()
	}
	var names []string
	for _, o := range objects {
		names = append(names, o.Name)
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

func (s *scene) await(what string, done func() bool) {
	s.Helper()
	if err := wait.PollUntilContextTimeout(s.Context(), 5*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) { return done(), nil }); err != nil {
		s.Fatalf("waiting for %s: %v", what, err)
	}
}

func (s *scene) awaitNames(app string, resource manifest.Resource, want string) {
	s.Helper()
	s.await(fmt.Sprintf("%s to have %q", app, want), func() bool { return s.names(app, resource) == want })
}

func (s *scene) awaitNews(app string) {
	s.Helper()
	s.await("news for "+app, func() bool {
		_, told := s.told.LoadAndDelete(app)
		return told
	})
}
