package witness

import (
	"context"
	"crypto/cipher"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/fleet/wire"
)

const (
	// AgentSecret is in an agent's control namespace, and has the key that seals its witness and the voucher of its hub.
	AgentSecret = "moor-agent-witness"
	sealingKey  = "key"
	voucherKey  = "voucher"
)

// locker is the AgentSecret, which is read once in a term.
type locker struct {
	secrets control.Store[*corev1.Secret]

	mu sync.Mutex
	// known is nil until it has been read.
	known *contents
}

type contents struct {
	sealer cipher.AEAD
	// voucher is nil if there is none.
	voucher *wire.Voucher
}

// open returns the contents, and makes the key if there is none.
func (l *locker) open(ctx context.Context) (contents, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.known != nil {
		return *l.known, nil
	}
	return l.change(ctx, nil)
}

func (l *locker) put(ctx context.Context, voucher *wire.Voucher) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	_, err := l.change(ctx, voucher)
	return err
}

func (l *locker) forget() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.known = nil
}

// change is called with the lock. A nil voucher leaves the stored one.
func (l *locker) change(ctx context.Context, voucher *wire.Voucher) (c contents, err error) {
	l.known = nil
	fill := func(secret *corev1.Secret) (err error) {
		if secret.Data == nil {
			secret.Data = map[string][]byte{}
		}
		if len(secret.Data[sealingKey]) != keySize {
			secret.Data[sealingKey] = make([]byte, keySize)
			_, _ = rand.Read(secret.Data[sealingKey]) // It never fails.
		}
		if voucher != nil {
			secret.Data[voucherKey], err = json.Marshal(voucher)
		}
		return err
	}
	secret, err := l.secrets.Change(ctx, types.NamespacedName{Name: AgentSecret}, fill)
	if apierrors.IsNotFound(err) {
		secret = &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: AgentSecret}}
		if err = fill(secret); err == nil {
			secret, err = l.secrets.Create(ctx, secret)
		}
	}
	if err == nil {
		c.sealer, err = newSealer(secret.Data[sealingKey])
	}
	if err != nil {
		return contents{}, fmt.Errorf("the Secret %s: %w", AgentSecret, err)
	}
	if text := secret.Data[voucherKey]; len(text) > 0 && json.Unmarshal(text, &c.voucher) != nil {
		return contents{}, fmt.Errorf("the key %s of the Secret %s is damaged, so it cannot be known whether the hub has been rewound. If it has not, remove that key", voucherKey, AgentSecret)
	}
	l.known = &c
	return c, nil
}
