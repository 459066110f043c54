package controller

import (
	"context"
	"fmt"
	"net"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	coordination "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
)

// leases is a client for the Leases of the control namespace.
type leases struct{ coordination.LeaseInterface }

func newLeases(config *rest.Config, namespace string) (leases, error) {
	client, err := coordination.NewForConfig(config)
	if err != nil {
		return leases{}, fmt.Errorf("client for Leases: %w", err)
	}
	return leases{client.Leases(namespace)}, nil
}

// apart returns a configuration whose connection nothing else uses: client-go shares none between two dialers.
func apart(config *rest.Config) *rest.Config {
	config = rest.CopyConfig(config)
	config.Dial = (&net.Dialer{Timeout: attemptTime, KeepAlive: 30 * time.Second}).DialContext
	return config
}

// follow tells of each version of a Lease in order, until ctx ends.
func (l leases) follow(ctx context.Context, name string, tell follower) {
	only := fields.OneTermEqualSelector("metadata.name", name).String()
	source := &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			options.FieldSelector = only
			return l.List(ctx, options)
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			options.FieldSelector = only
			return l.Watch(ctx, options)
		},
	}
	cache.NewReflector(source, &coordinationv1.Lease{}, tell, 0).RunWithContext(ctx)
}

// follower is told of a Lease, or nil if there is none. With gap, versions before this one may have been missed.
// It is a reflector's store, because an informer hides such gaps.
type follower func(lease *coordinationv1.Lease, gap bool)

// Add tells of a new Lease.
func (f follower) Add(object any) error { return f.Update(object) }

// Update tells of the next version.
func (f follower) Update(object any) error {
	lease, _ := object.(*coordinationv1.Lease)
	f(lease, false)
	return nil
}

// Delete tells that the Lease has gone.
func (f follower) Delete(any) error { return f.Update(nil) }

// Replace tells of a listing.
func (f follower) Replace(objects []any, _ string) error {
	var lease *coordinationv1.Lease
	if len(objects) > 0 {
		lease, _ = objects[0].(*coordinationv1.Lease)
	}
	f(lease, true)
	return nil
}

// Resync does nothing.
func (follower) Resync() error { return nil }
