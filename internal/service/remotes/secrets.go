// Package remotes holds what repositories and clusters have in common: each is a Secret in Argo CD's form,
// may belong to a project, and can be probed.
package remotes

import (
	"context"
	"fmt"
	"hash/fnv"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
	"github.com/moorcd/moor/internal/settings"
)

// ManagedBy is the annotation of the Secrets that the API has made, be it Moor's or Argo CD's.
const ManagedBy = "managed-by"

const manager = "argocd.argoproj.io"

// ErrChanged says that a Secret no longer declares what the caller's rights were checked for.
var ErrChanged = rpc.Errorf(rpc.Aborted, "its Secret has just been changed by someone else; try again")

// NewSecret returns an empty Secret under the name that Argo CD gives to one of that identity.
func NewSecret(secretType, prefix, identity string) *corev1.Secret {
	sum := fnv.New32a()
	_, _ = sum.Write([]byte(identity))
	return &corev1.Secret{Data: map[string][]byte{}, ObjectMeta: metav1.ObjectMeta{
		Name:   fmt.Sprintf("%s-%d", prefix, sum.Sum32()),
		Labels: map[string]string{settings.SecretTypeLabel: secretType}, Annotations: map[string]string{ManagedBy: manager},
	}}
}

// Parse returns a Secret as settings read it.
func Parse(secret *corev1.Secret) settings.Secret {
	return settings.Secret{Name: secret.Name, Labels: secret.Labels, Annotations: secret.Annotations, Data: secret.Data}
}

// Writer changes Secrets for a caller whose rights have been checked, and records it.
type Writer struct {
	Env    *api.Env
	Caller *api.Caller
	// What names the repository or cluster, with no login.
	What string
}

func (w Writer) audit(ctx context.Context, secret *corev1.Secret, reason, verb string) {
	w.Env.Audit(ctx, w.Caller, corev1.SchemeGroupVersion.WithKind("Secret"), secret, reason, verb+" "+w.What)
}

// Create stores a new Secret. One that has its name is never touched: names are short hashes, and it may be anybody's.
func (w Writer) Create(ctx context.Context, secret *corev1.Secret) error {
	created, err := w.Env.Plane.Stores.Secrets.Create(ctx, secret)
	if apierrors.IsAlreadyExists(err) {
		return rpc.Errorf(rpc.AlreadyExists, "%s: the name of its Secret, %s, is taken; if it was not added just now, remove that Secret", w.What, secret.Name)
	} else if err != nil {
		return fmt.Errorf("%s: %w", w.What, err)
	}
	w.audit(ctx, created, "ResourceCreated", "added")
	return nil
}

// Change has change alter a Secret as it is now. It may be called more than once.
func (w Writer) Change(ctx context.Context, name string, change func(*corev1.Secret) error) (*corev1.Secret, error) {
	var version string
	secret, err := w.Env.Plane.Stores.Secrets.Change(ctx, types.NamespacedName{Name: name}, func(secret *corev1.Secret) error {
		version = secret.ResourceVersion
		return change(secret)
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", w.What, err)
	}
	if secret.ResourceVersion != version {
		w.audit(ctx, secret, "ResourceUpdated", "changed")
	}
	return secret, nil
}

// Remove deletes a Secret that the API has made. Any other may hold more than Moor knows, and only loses its label.
// same reports whether the Secret still declares what is to go.
func (w Writer) Remove(ctx context.Context, name string, same func(settings.Secret) bool) error {
	secrets := w.Env.Plane.Stores.Secrets
	secret, err := secrets.Change(ctx, types.NamespacedName{Name: name}, func(secret *corev1.Secret) error {
		if !same(Parse(secret)) {
			return ErrChanged
		}
		if secret.Annotations[ManagedBy] != manager {
			delete(secret.Labels, settings.SecretTypeLabel)
		}
		return nil
	})
	if err == nil && secret.Annotations[ManagedBy] == manager {
		err = secrets.Delete(ctx, secret)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", w.What, err)
	}
	w.audit(ctx, secret, "ResourceDeleted", "removed")
	return nil
}
