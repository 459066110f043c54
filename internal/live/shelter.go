package live

import (
	"context"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/moorcd/moor/internal/manifest"
)

// ProtectedIn lists the protected objects of a namespace, whether an app tracks them or not, in the kinds that a sweep could read.
// It leaves out those with an owner: a Deployment's annotations stay on its old ReplicaSets, where no commit could lift them.
func (c *Cluster) ProtectedIn(ctx context.Context, namespace string, sweep *Sweep) ([]manifest.Key, error) {
	catalog, err := c.Catalog(ctx, time.Time{})
	if err != nil {
		return nil, err
	}
	var keys []manifest.Key
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(sweepParallel)
	for _, resource := range catalog.stored {
		if !resource.Namespaced || slices.Contains(sweep.Unread, resource) || c.options.Excluded != nil && c.options.Excluded(resource.GroupKind()) {
			continue
		}
		group.Go(func() error {
			ctx, cancel := context.WithTimeout(ctx, sweepPatience)
			defer cancel()
			_, err := c.conn.list(ctx, resource.Path(namespace, ""), url.Values{}, metadataOnly, func(data []byte) error {
				object, err := manifest.ParseLive(data, resource.GroupVersionKind, c.options.Tracking)
				if err == nil && object.Marks.Protected() && !object.Deleting && manifest.Field(object.Body(), "metadata", "ownerReferences") == nil {
					mu.Lock()
					defer mu.Unlock()
					keys = append(keys, object.Key)
				}
				return err
			})
			if apierrors.IsNotFound(err) {
				return nil
			}
			return err
		})
	}
	err = group.Wait()
	slices.SortFunc(keys, func(a, b manifest.Key) int { return strings.Compare(a.String(), b.String()) })
	return keys, err
}
