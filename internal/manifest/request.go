package manifest

import (
	"net/http"
	"net/url"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Resource is a kind as a cluster serves it.
type Resource struct {
	schema.GroupVersionKind
	Plural     string
	Namespaced bool
	// Scalable says that the kind has a scale subresource, so an autoscaler may set its replicas.
	Scalable bool
	// HasStatus says that its status is written through a subresource.
	HasStatus bool
}

// Path returns the escaped URL path of an object, or of a collection if name is empty.
func (r Resource) Path(namespace, name string) string {
	path := "/apis/" + url.PathEscape(r.Group) + "/" + url.PathEscape(r.Version)
	if r.Group == "" {
		path = "/api/" + url.PathEscape(r.Version)
	}
	if namespace != "" {
		path += "/namespaces/" + url.PathEscape(namespace)
	}
	path += "/" + url.PathEscape(r.Plural)
	if name != "" {
		path += "/" + url.PathEscape(name)
	}
	return path
}

// Request is one call to an API server, exactly as it is sent.
type Request struct {
	Method string
	// Path is escaped, and includes the query.
	Path        string
	ContentType string
	Body        []byte
}

// DryRun returns the same request, asking the server to store nothing.
func (r Request) DryRun() Request {
	if strings.Contains(r.Path, "?") {
		r.Path += "&dryRun=All"
	} else {
		r.Path += "?dryRun=All"
	}
	return r
}

// Deletes reports whether the request deletes its object.
func (r Request) Deletes() bool { return r.Method == http.MethodDelete }
