package control

import (
	"context"
	"encoding/json"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Lease returns the metadata of a Lease of the control namespace, which is empty if there is no such Lease.
func (p *Plane) Lease(ctx context.Context, name string) (metav1.ObjectMeta, error) {
	var lease metav1.PartialObjectMetadata
	body, err := p.Core.Get().AbsPath("/apis/coordination.k8s.io/v1/namespaces", p.Namespace, "leases", name).SetHeader("Accept", "application/json").DoRaw(ctx)
	if err == nil {
		err = json.Unmarshal(body, &lease)
	} else if apierrors.IsNotFound(err) {
		err = nil
	}
	return lease.ObjectMeta, err
}

// LeaseVersion returns the resourceVersion of such a Lease, which each renewal changes, or "" if there is none.
func (p *Plane) LeaseVersion(ctx context.Context, name string) (string, error) {
	lease, err := p.Lease(ctx, name)
	return lease.ResourceVersion, err
}
