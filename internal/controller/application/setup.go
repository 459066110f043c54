package application

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"github.com/moorcd/moor/internal/reach"
	"github.com/moorcd/moor/internal/settings"
	"github.com/moorcd/moor/internal/signature"
)

const (
	argoCDSecret = "argocd-secret"
	// webhookPrefix starts the keys of argoCDSecret that webhooks are checked with.
	webhookPrefix = "webhook."
)

// snapshot is the configuration at one moment.
type snapshot struct {
	settings       *settings.Settings
	repositories   settings.Repositories
	webhookSecrets map[string][]byte
}

// setup follows the ConfigMaps and Secrets of the control namespace.
type setup struct {
	namespace           string
	log                 *slog.Logger
	configMaps, secrets cache.SharedIndexInformer
	notify              func(*snapshot)

	mu      sync.Mutex
	current *snapshot
	// problem is why the ConfigMaps could not be read the last time.
	problem error
	changed chan struct{}
	// data and access are what current was parsed from.
	data   [2]map[string]string
	access accessData
}

// accessData is all that says how repositories are reached, and who is trusted.
type accessData struct {
	secrets                           []settings.Secret
	certificates, knownHosts, gpgKeys map[string]string
}

func (a accessData) parse() settings.Repositories {
	repositories := settings.ParseRepositories(a.secrets)
	repositories.Trust = reach.NewTrust(a.certificates, a.knownHosts[reach.KnownHostsKey])
	repositories.GPGKeys = signature.NewKeyring(a.gpgKeys)
	return repositories
}

func newSetup(core rest.Interface, namespace string, log *slog.Logger, notify func(*snapshot)) *setup {
	return &setup{
		namespace: namespace, log: log, notify: notify, changed: make(chan struct{}),
		problem:    errors.New("the settings have not been read yet"),
		configMaps: newInformer(core, "configmaps", namespace, &corev1.ConfigMap{}, dropUnusedData),
		secrets:    newInformer(core, "secrets", namespace, &corev1.Secret{}, dropUnusedData),
	}
}

// dropUnusedData keeps out of memory what Moor has no business with.
func dropUnusedData(object any) (any, error) {
	switch o := object.(type) {
	case *corev1.ConfigMap:
		switch o.Name {
		case settings.ArgoCDConfigMap, settings.MoorConfigMap, reach.TLSCertsConfigMap, reach.KnownHostsConfigMap, signature.KeysConfigMap:
		default:
			return &corev1.ConfigMap{ObjectMeta: identity(o.ObjectMeta)}, nil
		}
	case *corev1.Secret:
		if o.Name != argoCDSecret && o.Labels[settings.SecretTypeLabel] == "" && o.Labels[partOfLabel] != "argocd" {
			return &corev1.Secret{ObjectMeta: identity(o.ObjectMeta)}, nil
		}
	}
	return object, nil
}

const partOfLabel = "app.kubernetes.io/part-of"

func identity(meta metav1.ObjectMeta) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: meta.Namespace, Name: meta.Name, UID: meta.UID, ResourceVersion: meta.ResourceVersion}
}

func (s *setup) run(ctx context.Context) {
	var group sync.WaitGroup
	defer group.Wait()
	dirty := make(chan struct{}, 1)
	mark := func(any) {
		select {
		case dirty <- struct{}{}:
		default:
		}
	}
	for _, informer := range []cache.SharedIndexInformer{s.configMaps, s.secrets} {
		// It fails only on an informer that has stopped.
		_, _ = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: mark, UpdateFunc: func(_, o any) { mark(o) }, DeleteFunc: mark})
		group.Go(func() { informer.RunWithContext(ctx) })
	}
	if !cache.WaitFor(ctx, "", s.configMaps.HasSyncedChecker(), s.secrets.HasSyncedChecker()) {
		return
	}
	for {
		if next := s.reload(); next != nil {
			s.notify(next)
		}
		select {
		case <-ctx.Done():
			return
		case <-dirty:
		}
	}
}

// reload returns the new snapshot if apps must be looked at again. A bad value
// keeps the last good settings. Without any, nothing runs: the defaults could
// name another tracking method, and so other objects as the apps' own.
func (s *setup) reload() *snapshot {
	data, access := [2]map[string]string{s.configMap(settings.ArgoCDConfigMap), s.configMap(settings.MoorConfigMap)}, s.readAccess()

	s.mu.Lock()
	defer s.mu.Unlock()
	next := snapshot{webhookSecrets: s.readWebhookSecrets()}
	if s.current != nil {
		next.settings, next.repositories = s.current.settings, s.current.repositories
	}
	sameAccess := s.current != nil && reflect.DeepEqual(access, s.access)
	if !sameAccess {
		next.repositories = access.parse()
	}
	if s.current == nil || !reflect.DeepEqual(data, s.data) {
		parsed, err := settings.Parse(data[0], data[1])
		if s.data, s.problem = data, err; err != nil {
			s.log.Error("the settings are not valid, and are not used", "error", err)
		} else {
			next.settings = parsed
		}
	}
	if next.settings == nil {
		return nil
	}
	same := sameAccess && s.current.settings == next.settings
	s.current, s.access = &next, access
	if same {
		return nil
	}
	close(s.changed)
	s.changed = make(chan struct{})
	return &next
}

func (s *setup) configMap(name string) map[string]string {
	if object, ok, _ := s.configMaps.GetStore().GetByKey(s.namespace + "/" + name); ok {
		return object.(*corev1.ConfigMap).Data
	}
	return nil
}

func (s *setup) secret(name string) map[string][]byte {
	if object, ok, _ := s.secrets.GetStore().GetByKey(s.namespace + "/" + name); ok {
		return object.(*corev1.Secret).Data
	}
	return nil
}

func (s *setup) readAccess() accessData {
	access := accessData{
		certificates: s.configMap(reach.TLSCertsConfigMap), knownHosts: s.configMap(reach.KnownHostsConfigMap), gpgKeys: s.configMap(signature.KeysConfigMap),
	}
	for _, object := range s.secrets.GetStore().List() {
		if secret := object.(*corev1.Secret); secret.Labels[settings.SecretTypeLabel] != "" {
			access.secrets = append(access.secrets, settings.Secret{Name: secret.Name, Labels: secret.Labels, Data: secret.Data})
		}
	}
	slices.SortFunc(access.secrets, func(a, b settings.Secret) int { return strings.Compare(a.Name, b.Name) })
	return access
}

func (s *setup) readWebhookSecrets() map[string][]byte {
	secrets := map[string][]byte{}
	for key, value := range s.secret(argoCDSecret) {
		if strings.HasPrefix(key, webhookPrefix) {
			secrets[key] = s.follow(value)
		}
	}
	return secrets
}

// follow resolves a value of the form $key or $secret:key. One that leads nowhere stands as it is written.
func (s *setup) follow(value []byte) []byte {
	if reference, ok := strings.CutPrefix(strings.TrimSpace(string(value)), "$"); ok {
		name, key, elsewhere := strings.Cut(reference, ":")
		if !elsewhere {
			name, key = argoCDSecret, reference
		}
		if target := s.secret(name)[key]; len(target) > 0 {
			return target
		}
	}
	return value
}

func (s *setup) ready() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current == nil {
		return fmt.Errorf("no settings to work with: %w", s.problem)
	}
	return nil
}

// watch returns the snapshot, which is nil until ready, and a channel that is closed when it changes.
func (s *setup) watch() (*snapshot, <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.current, s.changed
}

// WebhookSecret returns the value of a key such as webhook.github.secret, if it is set.
func (c *Controller) WebhookSecret(key string) []byte {
	if current, _ := c.setup.watch(); current != nil {
		return current.webhookSecrets[key]
	}
	return nil
}

// WebhookBytes returns the limit on a webhook's body.
func (c *Controller) WebhookBytes() int64 {
	if current, _ := c.setup.watch(); current != nil {
		return current.settings.Limits.WebhookBytes
	}
	return settings.Defaults().Limits.WebhookBytes
}
