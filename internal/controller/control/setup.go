package control

import (
	"context"
	"fmt"
	"log/slog"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/credential"
	"github.com/moorcd/moor/internal/reach"
	"github.com/moorcd/moor/internal/settings"
	"github.com/moorcd/moor/internal/signature"
)

var ownSecrets = []string{settings.ArgoCDSecret, settings.ServerTLSSecret, settings.NotificationsSecret, settings.CredentialsSecret, settings.HubSecret}

// Snapshot is the configuration at one moment. Nobody changes it.
type Snapshot struct {
	Settings *settings.Settings
	// Problem, if set, is why Settings are not those of the ConfigMaps, but the last good ones.
	Problem      error
	Repositories settings.Repositories
	Clusters     settings.Clusters
	// Origins are the objects that Repositories and Clusters were read from. Edition rises whenever those change, and not with Agents.
	Origins []credential.Object
	Edition uint64
}

// setup follows the ConfigMaps and Secrets of the control namespace.
type setup struct {
	namespace           string
	log                 *slog.Logger
	configMaps, secrets cache.SharedIndexInformer
	given               Given

	// edition rises whenever a ConfigMap or Secret has changed.
	edition  atomic.Uint64
	settling sync.Mutex
	// editListeners are guarded by settling.
	editListeners []func()
	webhooks      atomic.Pointer[credential.Webhooks]

	mu        sync.Mutex
	current   *Snapshot
	listeners []func(*Snapshot)
	// problem is why the ConfigMaps could not be read the last time.
	problem error
	changed chan struct{}
	// data and access are what current was parsed from.
	data   [4]map[string]string
	access accessData
	// agents are among the clusters of current. unannounced says that they have changed, and nobody has been told.
	agents      settings.Clusters
	unannounced bool
}

// accessData is all that says how repositories and clusters are reached, and who is trusted.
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

func newSetup(core rest.Interface, namespace string, log *slog.Logger) *setup {
	return &setup{
		namespace: namespace, log: log, changed: make(chan struct{}),
		problem:    fmt.Errorf("the settings %w", errNotYet),
		configMaps: newInformer(listWatch(core, "configmaps", namespace), &corev1.ConfigMap{}, dropUnusedData),
		secrets:    newInformer(listWatch(core, "secrets", namespace), &corev1.Secret{}, dropUnusedData),
	}
}

// dropUnusedData keeps out of memory what Moor has no business with.
func dropUnusedData(object any) (any, error) {
	switch o := object.(type) {
	case *corev1.ConfigMap:
		if !ReadsConfigMap(o.Name) && o.Name != settings.InstallationConfigMap {
			return &corev1.ConfigMap{ObjectMeta: identity(o.ObjectMeta)}, nil
		}
	case *corev1.Secret:
		if !ReadsSecret(o.Name, o.Labels) && o.Name != settings.AgentTokenSecret {
			return &corev1.Secret{ObjectMeta: identity(o.ObjectMeta)}, nil
		}
	}
	return object, nil
}

// ReadsConfigMap reports whether a ConfigMap of the control namespace holds settings. A backup takes those that do.
// The chart's own is not among them: a restore must not change what Moor was installed with.
func ReadsConfigMap(name string) bool {
	switch name {
	case settings.ArgoCDConfigMap, settings.ParamsConfigMap, settings.MoorConfigMap,
		reach.TLSCertsConfigMap, reach.KnownHostsConfigMap, signature.KeysConfigMap,
		access.ConfigMap, settings.NotificationsConfigMap:
		return true
	}
	return false
}

// ReadsSecret is ReadsConfigMap for a Secret.
func ReadsSecret(name string, labels map[string]string) bool {
	return slices.Contains(ownSecrets, name) || labels[settings.SecretTypeLabel] != "" || labels[partOfLabel] == "argocd"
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
		s.settle()
		select {
		case <-ctx.Done():
			return
		case <-dirty:
		}
	}
}

// settle takes in what the watches have seen.
func (s *setup) settle() {
	s.settling.Lock()
	defer s.settling.Unlock()
	s.edition.Add(1)
	s.readWebhooks()
	next, listeners := s.reload()
	for _, listener := range listeners {
		listener(next)
	}
	for _, listener := range s.editListeners {
		listener()
	}
}

// reload returns the snapshot and, if it is new, who must hear of it. A bad value
// keeps the last good settings. Without any, nothing runs: the defaults could
// name another tracking method, and so other objects as the apps' own.
func (s *setup) reload() (*Snapshot, []func(*Snapshot)) {
	data := [4]map[string]string{
		s.configMap(settings.ArgoCDConfigMap), s.configMap(settings.ParamsConfigMap), s.configMap(settings.MoorConfigMap), s.configMap(settings.InstallationConfigMap),
	}
	reached, origins := s.readAccess()

	s.mu.Lock()
	defer s.mu.Unlock()
	var next Snapshot
	if s.current != nil {
		next = *s.current
	}
	sameAccess, sameData := s.current != nil && reflect.DeepEqual(reached, s.access), s.current != nil && reflect.DeepEqual(data, s.data)
	if !sameAccess {
		next.Repositories, next.Clusters = reached.parse(), settings.ParseClusters(reached.secrets).WithAgents(s.agents)
		next.Origins, next.Edition = origins, next.Edition+1
	}
	if !sameData {
		parsed, err := settings.ParseInstalled(data[0], data[1], data[2], data[3])
		if s.data, s.problem, next.Problem = data, err, err; err != nil {
			s.log.Error("the settings are not valid, and are not used", "error", err)
		} else {
			next.Settings = parsed
		}
	}
	if next.Settings == nil || sameAccess && sameData {
		return s.current, nil
	}
	s.current, s.access = &next, reached
	close(s.changed)
	s.changed = make(chan struct{})
	return s.current, s.listeners
}

func (s *setup) stored(informer cache.SharedIndexInformer, name string) any {
	object, _, _ := informer.GetStore().GetByKey(s.namespace + "/" + name)
	return object
}

func (s *setup) configMap(name string) map[string]string {
	if stored, ok := s.stored(s.configMaps, name).(*corev1.ConfigMap); ok {
		return stored.Data
	}
	if i := slices.IndexFunc(s.given.ConfigMaps, func(c *corev1.ConfigMap) bool { return c.Name == name }); i >= 0 {
		return s.given.ConfigMaps[i].Data
	}
	return nil
}

func (s *setup) secret(name string) map[string][]byte {
	if stored, ok := s.stored(s.secrets, name).(*corev1.Secret); ok {
		return stored.Data
	}
	return nil
}

func (s *setup) readAccess() (data accessData, origins []credential.Object) {
	trust := func(name string) map[string]string {
		if stored, ok := s.stored(s.configMaps, name).(*corev1.ConfigMap); ok {
			origins = append(origins, credential.OfConfigMap(stored))
			return stored.Data
		}
		return s.configMap(name)
	}
	data.certificates, data.knownHosts, data.gpgKeys = trust(reach.TLSCertsConfigMap), trust(reach.KnownHostsConfigMap), s.configMap(signature.KeysConfigMap)
	given := slices.DeleteFunc(slices.Clone(s.given.Secrets), func(secret *corev1.Secret) bool { return s.stored(s.secrets, secret.Name) != nil })
	for _, secret := range append(objectsOf[*corev1.Secret](s.secrets), given...) {
		if secret.Labels[settings.SecretTypeLabel] != "" {
			data.secrets = append(data.secrets, settings.Secret{Name: secret.Name, Labels: secret.Labels, Annotations: secret.Annotations, Data: secret.Data})
			origins = append(origins, credential.OfSecret(secret))
		}
	}
	slices.SortFunc(data.secrets, func(a, b settings.Secret) int { return strings.Compare(a.Name, b.Name) })
	return data, origins
}

// follow resolves a value of the form $key or $secret:key. One that leads nowhere stands as it is written.
func (s *setup) follow(value []byte) []byte {
	if name, key, ok := settings.Reference(string(value)); ok {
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
func (s *setup) watch() (*Snapshot, <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.current, s.changed
}
