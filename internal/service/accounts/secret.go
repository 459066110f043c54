package accounts

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/internal/auth"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/settings"
)

const (
	initialSecret = "argocd-initial-admin-secret"
	initialKey    = "password"
	// pendingMark is on an initial password that argocd-secret has yet to take. One without it is spent, and is never set again.
	pendingMark = "moorcd.io/pending"
	partOfLabel = "app.kubernetes.io/part-of"
)

func named(name string) types.NamespacedName { return types.NamespacedName{Name: name} }

// changeSecret is Store.Change for a Secret that may not exist yet. Its Data is never nil.
func changeSecret(ctx context.Context, plane *control.Plane, name string, change func(*corev1.Secret) error) (*corev1.Secret, error) {
	for {
		found := false
		secret, err := plane.Stores.Secrets.Change(ctx, named(name), func(secret *corev1.Secret) error {
			if found = true; secret.Data == nil {
				secret.Data = map[string][]byte{}
			}
			return change(secret)
		})
		if found || !apierrors.IsNotFound(err) {
			return secret, err
		}
		secret = &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name}, Data: map[string][]byte{}}
		if name != initialSecret {
			secret.Labels = map[string]string{partOfLabel: "argocd"}
		}
		if err := change(secret); err != nil || len(secret.Data) == 0 {
			return secret, err
		}
		if secret, err = plane.Stores.Secrets.Create(ctx, secret); !apierrors.IsAlreadyExists(err) {
			return secret, err
		}
	}
}

// SigningKey returns the key that signs tokens, and makes one if argocd-secret has none.
func SigningKey(ctx context.Context, plane *control.Plane) ([]byte, error) {
	if key := auth.SigningKey(plane.Secret(settings.ArgoCDSecret)); len(key) > 0 {
		return key, nil
	}
	secret, err := changeSecret(ctx, plane, settings.ArgoCDSecret, func(secret *corev1.Secret) error {
		addKey(secret)
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("add %s to Secret %s: %w", auth.SigningKeyName, settings.ArgoCDSecret, err)
	}
	return auth.SigningKey(secret.Data), nil
}

func addKey(secret *corev1.Secret) {
	if len(auth.SigningKey(secret.Data)) == 0 {
		key := make([]byte, 32)
		_, _ = rand.Read(key) // It never fails.
		secret.Data[auth.SigningKeyName] = base64.StdEncoding.AppendEncode(nil, key)
	}
}

// Lead offers the admin a first password, if that is needed, and completes an argocd-secret that exists. One that does
// not is made only at the first sign-in, so that until then users can create their own.
func (s *Service) Lead(term context.Context) {
	var err error
	switch admin := s.now().Accounts[auth.Admin]; {
	case admin.PasswordHash != "":
		s.spendPassword(term)
		_, err = s.complete(term)
	case s.exists(term, settings.ArgoCDSecret):
		_, err = s.complete(term)
	case admin.Enabled:
		_, err = s.offerPassword(term)
	}
	if err != nil && term.Err() == nil {
		s.env.Log.Warn("cannot prepare sign-in; syncing goes on", "error", err)
	}
}

func (s *Service) exists(ctx context.Context, secret string) bool {
	_, err := s.env.Plane.Stores.Secrets.Get(ctx, named(secret))
	return err == nil
}

func lacksAdminPassword(c *auth.Config) bool {
	return c.Accounts[auth.Admin].Enabled && c.Accounts[auth.Admin].PasswordHash == ""
}

// complete adds what argocd-secret lacks, and changes nothing that it has. It returns the settings from then on.
func (s *Service) complete(ctx context.Context) (*auth.Config, error) {
	now := s.now().Config
	if len(now.Key) > 0 && !lacksAdminPassword(now) {
		return now, nil
	}
	var password, hash string
	var err error
	if lacksAdminPassword(now) {
		if password, err = s.offerPassword(ctx); err == nil && password != "" {
			hash, err = s.passwords.hash(ctx, password)
		}
		if err != nil {
			return now, err
		}
	}
	secret, err := changeSecret(ctx, s.env.Plane, settings.ArgoCDSecret, func(secret *corev1.Secret) error {
		if addKey(secret); hash != "" && !auth.HasPassword(secret.Data, auth.Admin) {
			now.Accounts[auth.Admin].SetPassword(secret.Data, hash, time.Now().Add(-time.Second))
		}
		return nil
	})
	if err != nil {
		return now, fmt.Errorf("complete Secret %s: %w", settings.ArgoCDSecret, err)
	}
	if hash != "" {
		s.spendPassword(ctx)
	}
	return s.configWith(secret), nil
}

// configWith returns the settings with an argocd-secret that may be newer than the plane's view of it.
func (s *Service) configWith(secret *corev1.Secret) *auth.Config {
	from := sources(s.env.Plane)
	from.Secret = secret.Data
	return auth.Parse(from, s.now().Config)
}

// offerPassword returns the admin's first password, or "" if the admin has one after all. Replicas agree on it through its Secret.
func (s *Service) offerPassword(ctx context.Context) (password string, err error) {
	made := false
	_, err = changeSecret(ctx, s.env.Plane, initialSecret, func(initial *corev1.Secret) error {
		// This is read second, so that a password which another replica has just spent is not taken for an old one.
		own, err := s.env.Plane.Stores.Secrets.Get(ctx, named(settings.ArgoCDSecret))
		switch password, made = "", false; {
		case err != nil && !apierrors.IsNotFound(err):
			return err
		case err == nil && auth.HasPassword(own.Data, auth.Admin):
			return nil
		case !metav1.HasAnnotation(initial.ObjectMeta, pendingMark) || len(initial.Data[initialKey]) == 0:
			initial.Data[initialKey], made = []byte(rand.Text()), true
			metav1.SetMetaDataAnnotation(&initial.ObjectMeta, pendingMark, "true")
		}
		password = string(initial.Data[initialKey])
		return nil
	})
	if err != nil {
		return "", fmt.Errorf("write Secret %s: %w", initialSecret, err)
	}
	if made {
		s.env.Log.Info("made the admin's first password", "secret", s.env.Plane.Namespace+"/"+initialSecret)
	}
	return password, nil
}

// spendPassword marks the first password as one that has had its turn. argocd-secret must hold a password by then.
func (s *Service) spendPassword(ctx context.Context) {
	_, err := s.env.Plane.Stores.Secrets.Change(ctx, named(initialSecret), func(initial *corev1.Secret) error {
		delete(initial.Annotations, pendingMark)
		return nil
	})
	if err != nil && !apierrors.IsNotFound(err) && ctx.Err() == nil {
		s.env.Log.Warn("cannot mark the admin's first password as used", "error", err)
	}
}
