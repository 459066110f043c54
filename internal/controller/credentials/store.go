package credentials

import (
	"bytes"
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/internal/settings"
)

const (
	ledgerKey = "ledger.json"
	storeTime = 10 * time.Second
)

// store writes the ledger if it has changed. If that fails, all goes on, and only a later leader knows less.
func (t *term) store(term context.Context, data []byte, empty bool) {
	stored := t.plane.Secret(settings.CredentialsSecret)[ledgerKey]
	if bytes.Equal(stored, data) || stored == nil && empty || time.Now().Before(t.storeAt) {
		return
	}
	ctx, cancel := context.WithTimeout(term, storeTime)
	defer cancel()
	secrets, content := t.plane.Stores.Secrets, map[string][]byte{ledgerKey: data}
	_, err := secrets.Change(ctx, types.NamespacedName{Name: settings.CredentialsSecret}, func(secret *corev1.Secret) error {
		secret.Data = content
		return nil
	})
	if apierrors.IsNotFound(err) {
		_, err = secrets.Create(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: settings.CredentialsSecret}, Data: content})
	}
	if err == nil || term.Err() != nil {
		t.refusal = ""
		return
	}
	if t.storeAt = time.Now().Add(reviewInterval / 2); t.refusal != err.Error() {
		t.refusal = err.Error()
		t.log.Warn("cannot store the record of changed credentials", "secret", settings.CredentialsSecret, "error", err)
	}
}
