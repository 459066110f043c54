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

	"github.com/moorcd/moor/internal/settings"
)

const (
	argoCDSecret     = "argocd-secret"
	webhookSecretKey = "webhook.github.secret"
)

// snapshot is the configuration at one moment.
type snapshot struct {
	settings      *settings.Settings
	repositories  settings.Repositories
	webhookSecret []byte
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
	// data and repositories are what current was parsed from.
	data         [2]map[string]string
	repositories []settings.Secret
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
		if o.Name != settings.ArgoCDConfigMap && o.Name != settings.MoorConfigMap {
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
	var data [2]map[string]string
	for i, name := range []string{settings.ArgoCDConfigMap, settings.MoorConfigMap} {
		if object, ok, _ := s.configMaps.GetStore().GetByKey(s.namespace + "/" + name); ok {
			data[i] = object.(*corev1.ConfigMap).Data
		}
	}
	var repositories []settings.Secret
	for _, object := range s.secrets.GetStore().List() {
		if secret := object.(*corev1.Secret); secret.Labels[settings.SecretTypeLabel] != "" {
			repositories = append(repositories, settings.Secret{Name: secret.Name, Labels: secret.Labels, Data: secret.Data})
		}
	}
	slices.SortFunc(repositories, func(a, b settings.Secret) int { return strings.Compare(a.Name, b.Name) })

	s.mu.Lock()
	defer s.mu.Unlock()
	next := snapshot{repositories: settings.ParseRepositories(repositories), webhookSecret: s.readWebhookSecret()}
	if s.current != nil {
		next.settings = s.current.settings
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
	same := s.current != nil && s.current.settings == next.settings && reflect.DeepEqual(repositories, s.repositories)
	s.current, s.repositories = &next, repositories
	if same {
		return nil
	}
	close(s.changed)
	s.changed = make(chan struct{})
	return &next
}

// readWebhookSecret follows a value of the form $key or $secret:key. One that leads nowhere stands as it is written.
func (s *setup) readWebhookSecret() []byte {
	read := func(name, key string) []byte {
		if object, ok, _ := s.secrets.GetStore().GetByKey(s.namespace + "/" + name); ok {
			return object.(*corev1.Secret).Data[key]
		}
		return nil
	}
	value := read(argoCDSecret, webhookSecretKey)
	if reference, ok := strings.CutPrefix(strings.TrimSpace(string(value)), "$"); ok {
		name, key, elsewhere := strings.Cut(reference, ":")
		if !elsewhere {
			name, key = argoCDSecret, reference
		}
		if target := read(name, key); len(target) > 0 {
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

// WebhookSecret returns what GitHub signs its webhooks with, if that is set.
func (c *Controller) WebhookSecret() []byte {
	if current, _ := c.setup.watch(); current != nil {
		return current.webhookSecret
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
