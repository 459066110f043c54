package control

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/internal/credential"
	"github.com/moorcd/moor/internal/settings"
)

// WholeSecret is Secret with the metadata.
func (p *Plane) WholeSecret(name string) *corev1.Secret { return p.setup.wholeSecret(name) }

// UIDOf returns the UID of a Secret or ConfigMap of the control namespace, or "".
func (p *Plane) UIDOf(ref credential.Ref) types.UID {
	informer := p.setup.secrets
	if ref.Kind == credential.ConfigMap {
		informer = p.setup.configMaps
	}
	if object, ok := p.setup.stored(informer, ref.Name).(metav1.Object); ok {
		return object.GetUID()
	}
	return ""
}

// OnEdit has a function called after any Secret or ConfigMap has changed, whether or not the configuration has. It must not block.
func (p *Plane) OnEdit(listener func()) {
	p.setup.settling.Lock()
	defer p.setup.settling.Unlock()
	p.setup.editListeners = append(p.setup.editListeners, listener)
}

// WebhookSecret returns the value of a key of argocd-secret such as webhook.github.secret, if it is set or was lost by accident.
func (p *Plane) WebhookSecret(key string) []byte {
	if webhooks := p.setup.webhooks.Load(); webhooks != nil {
		return webhooks.Secret(key)
	}
	return p.setup.follow(p.setup.secret(settings.ArgoCDSecret)[key])
}

func (s *setup) wholeSecret(name string) *corev1.Secret {
	secret, _ := s.stored(s.secrets, name).(*corev1.Secret)
	return secret
}

func (s *setup) readWebhooks() {
	var last credential.Webhooks
	if known := s.webhooks.Load(); known != nil {
		last = *known
	}
	s.webhooks.Store(new(last.Next(s.wholeSecret(settings.ArgoCDSecret), s.follow)))
}
