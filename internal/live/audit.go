package live

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/moorcd/moor/internal/manifest"
)

// A restore of etcd takes back the latest changes, so the object that changed last is the one to read again.
// Without a bump of the revision no watch ends: it waits for versions that are now in the future. So does the
// API server's own, and until that server is restarted it answers even a consistent list from its cache, which
// is "not older" than etcd. Only the read of one object, and a list of Events, which have no cache, reach etcd.

const (
	// auditLimit keeps a slow audit from holding up those who wait for a probe.
	auditLimit = 3 * time.Second

	staleServer = "its API server lists objects as they were before a restore of its etcd; restart all of its API servers"
)

var events = manifest.Resource{GroupVersionKind: schema.GroupVersionKind{Version: "v1", Kind: "Event"}, Plural: "events", Namespaced: true}

// inEtcd reports whether a kind is sure to be served by the API server itself. An aggregated API has versions and lists of its own.
func inEtcd(resource manifest.Resource) bool {
	return !strings.Contains(resource.Group, ".") || slices.Contains([]string{
		"admissionregistration.k8s.io", "apiextensions.k8s.io", "networking.k8s.io", "rbac.authorization.k8s.io", "storage.k8s.io",
	}, resource.Group)
}

// auditor holds a cache against the cluster's etcd, with three reads of one key each however many apps
// there are. It is only used by one goroutine at a time.
type auditor struct {
	cache *cache
	// conn is not tied to the link, which waits for the audit.
	conn   *Conn
	ledger ledger
	// accused is the sample that showed the API server to be stale. It is read until it no longer does.
	accused *sample
}

// audit rebuilds the cache if it cannot be right. It returns why no new one could be either, or "".
func (a *auditor) audit(ctx context.Context) string {
	ctx, cancel := context.WithTimeout(ctx, auditLimit)
	defer cancel()
	of := a.accused
	if of == nil {
		of = a.cache.sample()
	}
	// A request that fails says nothing, and the last finding stands.
	if e, err := a.gather(ctx, of); err == nil {
		sign := a.ledger.enter(e, a.cache.options.Probe)
		if a.accused = nil; a.ledger.stale {
			a.accused = of
		} else if sign != "" {
			a.cache.rebuild(a.cache.ctx, sign)
		}
	}
	if a.ledger.stale {
		return staleServer
	}
	return ""
}

func (a *auditor) gather(ctx context.Context, of *sample) (e evidence, err error) {
	// What the login may not read, or the cluster does not serve, is done without.
	lacking := func(err error) bool { return apierrors.IsForbidden(err) || apierrors.IsNotFound(err) }
	if of != nil {
		if e, err = a.examine(ctx, of); lacking(err) {
			e = evidence{}
		} else if err != nil {
			return e, err
		}
	}
	namespace := cmp.Or(a.cache.options.Scope.parts(events)[0], "default")
	_, e.revision, err = a.list(ctx, events, name{namespace, "moor-probe"})
	if e.at = time.Now(); a.ledger.stale && !lacking(err) {
		return e, err
	}
	return e, nil
}

func (a *auditor) examine(ctx context.Context, of *sample) (e evidence, err error) {
	e.sample = of
	listed, err := a.listThenGet(ctx, &e)
	if err != nil || listed == e.stored {
		return e, err
	}
	// The object may have changed in between. A list between two reads that agree must agree too.
	first := e.stored
	listed, err = a.listThenGet(ctx, &e)
	e.misListed = e.stored == first && listed != first
	return e, err
}

func (a *auditor) listThenGet(ctx context.Context, e *evidence) (listed stamp, err error) {
	resource, n := e.sample.resource, e.sample.name
	if listed, e.listVersion, err = a.list(ctx, resource, n); err != nil {
		return listed, err
	}
	data, err := a.conn.exchange(ctx, manifest.Request{Method: http.MethodGet, Path: resource.Path(n.namespace, n.name)}, metadataEvents)
	if e.stored = (stamp{}); apierrors.IsNotFound(err) {
		return listed, nil
	} else if err == nil {
		e.stored, err = parseStamp(data)
	}
	return listed, err
}

// list returns an object as a list shows it, and the list's version.
func (a *auditor) list(ctx context.Context, resource manifest.Resource, n name) (listed stamp, version string, err error) {
	query := url.Values{"fieldSelector": {fields.OneTermEqualSelector("metadata.name", n.name).String()}}
	version, err = a.conn.list(ctx, resource.Path(n.namespace, ""), query, metadataOnly, func(data []byte) (err error) {
		listed, err = parseStamp(data)
		return err
	})
	return listed, version, err
}

func parseStamp(data []byte) (stamp, error) {
	var object metav1.PartialObjectMetadata
	err := json.Unmarshal(data, &object)
	return stamp{object.UID, object.ResourceVersion}, err
}
