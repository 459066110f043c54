package control

import (
	"context"
	"encoding/json"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// LeaseVersion returns the resourceVersion of a Lease of the control namespace, which each renewal changes, or "" if there is no such Lease.
func (p *Plane) LeaseVersion(ctx context.Context, name string) (string, error) {
	body, err := p.Core.Get().AbsPath("/apis/coordination.k8s.io/v1/namespaces", p.Namespace, "leases", name).SetHeader("Accept", "application/json").DoRaw(ctx)
	if apierrors.IsNotFound(err) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	var lease metav1.PartialObjectMetadata
	err = json.Unmarshal(body, &lease)
	return lease.ResourceVersion, err
}
