package enrol

import (
	"bytes"
	"context"
	"log/slog"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/link"
	"github.com/moorcd/moor/internal/settings"
)

// NewClient returns an agent's end of the link. It must be called before the plane runs.
func NewClient(plane *control.Plane, memory *link.Memory, log *slog.Logger) *link.Client {
	client := &link.Client{Keeper: keeper{plane.Stores.Secrets}, Memory: memory, Log: log}
	plane.Metrics.FollowHub(func() bool { return client.State().Connected })
	var token []byte
	plane.OnEdit(func() {
		if next := plane.Secret(settings.AgentTokenSecret)[settings.AgentTokenKey]; !bytes.Equal(next, token) {
			token = next
			client.Reload()
		}
	})
	return client
}

// keeper is a link.Keeper.
type keeper struct{ secrets control.Store[*corev1.Secret] }

// get returns an empty Secret for one that is missing.
func (k keeper) get(ctx context.Context, name string) (*corev1.Secret, error) {
	secret, err := k.secrets.Get(ctx, types.NamespacedName{Name: name})
	if apierrors.IsNotFound(err) {
		return &corev1.Secret{}, nil
	}
	return secret, err
}

func (k keeper) Load(ctx context.Context) (link.Kept, error) {
	token, err := k.get(ctx, settings.AgentTokenSecret)
	if err != nil {
		return link.Kept{}, err
	}
	identity, err := k.get(ctx, settings.AgentIdentitySecret)
	if err != nil {
		return link.Kept{}, err
	}
	return link.Kept{Token: string(token.Data[settings.AgentTokenKey]), Identity: identity.Data[settings.AgentIdentityKey], Born: identity.CreationTimestamp.Time}, nil
}

func (k keeper) Save(ctx context.Context, loaded, next []byte) error {
	data := map[string][]byte{settings.AgentIdentityKey: next}
	_, err := k.secrets.Change(ctx, types.NamespacedName{Name: settings.AgentIdentitySecret}, func(secret *corev1.Secret) error {
		if !bytes.Equal(secret.Data[settings.AgentIdentityKey], loaded) {
			return link.ErrOutrun
		}
		secret.Data = data
		return nil
	})
	if apierrors.IsNotFound(err) {
		_, err = k.secrets.Create(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: settings.AgentIdentitySecret}, Data: data})
	}
	if apierrors.IsAlreadyExists(err) {
		return link.ErrOutrun
	}
	return err
}
