package credential

import (
	"bytes"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/internal/auth"
)

func isWebhookKey(key string) bool { return strings.HasPrefix(key, "webhook.") }

// Webhooks are the secrets that webhooks are checked against. Without its secret a host's webhooks are not checked at all,
// so one that was lost by accident is kept. The zero value has none. Nobody changes them.
type Webhooks struct {
	uid        types.UID
	signingKey []byte
	secrets    map[string]webhookSecret
}

type webhookSecret struct {
	written, value []byte
	// lost says that argocd-secret no longer has the key.
	lost bool
}

// Secret returns the value of a key such as webhook.github.secret, if it is set.
func (w Webhooks) Secret(key string) []byte { return w.secrets[key].value }

// Next returns the secrets of argocd-secret, which may be nil. follow resolves a reference, and returns all else as it is.
//
// A key that was removed by itself is gone. One stays that went with the whole Secret, or along with the signing key,
// and so does the value of a reference that no longer leads anywhere.
func (w Webhooks) Next(secret *corev1.Secret, follow func([]byte) []byte) Webhooks {
	if secret == nil {
		secret = &corev1.Secret{}
	}
	next := Webhooks{secret.UID, auth.SigningKey(secret.Data), map[string]webhookSecret{}}
	overwritten := next.uid != w.uid || len(w.signingKey) > 0 && !bytes.Equal(w.signingKey, next.signingKey)
	for key, last := range w.secrets {
		if overwritten || last.lost {
			next.secrets[key] = webhookSecret{last.written, last.value, true}
		}
	}
	for key, written := range secret.Data {
		if !isWebhookKey(key) {
			continue
		}
		value := follow(written)
		if last := w.secrets[key]; bytes.Equal(value, written) && bytes.Equal(last.written, written) {
			value = last.value
		}
		next.secrets[key] = webhookSecret{written: written, value: value}
	}
	return next
}
