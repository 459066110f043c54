package live

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/moorcd/moor/internal/manifest"
)

// What is here is read for a person who is looking, under the view's account. None of it is kept.

const metadataEvents = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json"

// Stored returns the kinds whose objects can be listed and deleted, each in its preferred version.
func (c *Catalog) Stored() []manifest.Resource { return slices.Clone(c.stored) }

// Collection is the objects of a kind in a namespace, or those of a cluster-scoped kind.
type Collection struct {
	manifest.Resource
	Namespace string
}

func (c Collection) path() string { return c.Path(c.Namespace, "") }

// Scan gives visit each object of a collection and returns the list's version. Unless whole is set, they have only metadata.
func (c *Cluster) Scan(ctx context.Context, of Collection, whole bool, visit func(*manifest.Live)) (version string, err error) {
	if err := c.Admits(manifest.Key{Group: of.Group, Kind: of.Kind, Namespace: of.Namespace, Name: "*"}); err != nil {
		return "", err
	}
	accept := metadataOnly
	if whole {
		accept = "application/json"
	}
	return c.acting.list(ctx, of.path(), url.Values{}, accept, func(data []byte) error {
		object, err := manifest.ParseLive(data, of.GroupVersionKind, c.options.Tracking)
		if err == nil {
			visit(object)
		}
		return err
	})
}

// AwaitChange returns nil at the first change since a version to an object of a collection that matters accepts. It is given only metadata.
func (c *Cluster) AwaitChange(ctx context.Context, of Collection, version string, matters func(*manifest.Live) bool) error {
	query := url.Values{"watch": {"true"}, "resourceVersion": {version}}
	body, err := c.acting.open(ctx, manifest.Request{Method: http.MethodGet, Path: of.path() + "?" + query.Encode()}, metadataEvents)
	if err != nil {
		return err
	}
	defer body.Close()
	for decoder := json.NewDecoder(body); ; {
		var event struct {
			Type   string          `json:"type"`
			Object json.RawMessage `json:"object"`
		}
		if err := decoder.Decode(&event); err != nil {
			return fmt.Errorf("read the watch: %w", err)
		}
		if event.Type == "ERROR" {
			return fmt.Errorf("the API server has ended the watch of %s", of.Plural)
		}
		if object, err := manifest.ParseLive(event.Object, of.GroupVersionKind, c.options.Tracking); err != nil || matters(object) {
			return err
		}
	}
}

// Events returns the JSON of each Event of a namespace that matches a field selector.
func (c *Cluster) Events(ctx context.Context, namespace, selector string) ([]*manifest.Live, error) {
	return c.list(ctx, c.acting, events, namespace, url.Values{"fieldSelector": {selector}})
}

// Log opens the log of a pod. options are the API server's parameters.
func (c *Cluster) Log(ctx context.Context, pod manifest.Key, options url.Values) (io.ReadCloser, error) {
	if err := c.Admits(pod); err != nil {
		return nil, err
	}
	resource := manifest.Resource{GroupVersionKind: schema.GroupVersionKind{Version: "v1"}, Plural: "pods"}
	return c.acting.open(ctx, manifest.Request{Method: http.MethodGet, Path: resource.Path(pod.Namespace, pod.Name) + "/log?" + options.Encode()}, "*/*")
}
