package pipeline

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/moorcd/moor/internal/live"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/render"
	"github.com/moorcd/moor/internal/sops"
)

// reader gives one rendering of an app what it may read in its destination.
type reader struct {
	*Subject
	catalog    *live.Catalog
	notBefore  time.Time
	references references

	mu sync.Mutex
	// watched are the objects that were asked for by name. The app is woken when they change.
	watched live.Interest
	// seen holds a digest of each answer, less the app's own objects: what a sync
	// writes must not count as news, or a chart that reads it would sync for ever.
	seen map[string]manifest.Digest
}

// another returns a reader that has read nothing yet.
func (r *reader) another() *reader {
	return &reader{
		Subject: r.Subject, catalog: r.catalog, notBefore: r.notBefore, references: r.references,
		watched: live.Interest{}, seen: map[string]manifest.Digest{},
	}
}

// digest identifies all that was read, or is empty if nothing was.
func (r *reader) digest() string {
	if len(r.seen) == 0 {
		return ""
	}
	// A map of digests always encodes, and in the order of its keys.
	data, _ := json.Marshal(r.seen)
	return manifest.Digest(sha256.Sum256(data)).String()[:24]
}

// read is an answer. One that no watch keeps current, a list or an object of an excluded kind, stands until the next poll or refresh.
type read struct {
	data []byte
	seen manifest.Digest
	at   time.Time
	// by is the login and account that it was given to.
	by *live.Cluster
}

// supply adds to a render's input all that the app's switches ask for.
func (r *reader) supply(ctx context.Context, input *render.Input) error {
	additions, err := r.Additions()
	if err != nil {
		return err
	}
	if input.PostRender = additions.PostRender; additions.Lookup {
		input.Lookup = r.lookup
	}
	for _, ref := range additions.values {
		values, err := r.values(ctx, ref)
		if err != nil {
			return fmt.Errorf("annotation %s: %w", HelmValuesFrom, err)
		}
		input.Values = append(input.Values, values)
	}
	if additions.keys.Name == "" {
		return nil
	}
	entries, err := r.entries(ctx, additions.keys)
	if err != nil {
		return fmt.Errorf("annotation %s: %w", SOPS, err)
	}
	var keys []string
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		if strings.Contains(string(entries[name]), "AGE-SECRET-KEY-") {
			keys = append(keys, string(entries[name]))
		}
	}
	if len(keys) == 0 {
		return fmt.Errorf("annotation %s: %s holds no age key", SOPS, additions.keys)
	}
	identities := strings.Join(keys, "\n")
	input.KeysID = manifest.Digest(sha256.Sum256([]byte(identities))).String()
	input.Decrypt = func(_ context.Context, name string, data []byte) ([]byte, error) {
		plain, secrets, err := sops.Decrypt(name, data, identities)
		if err != nil {
			return nil, fmt.Errorf("decrypt with %s: %w", additions.keys, err)
		}
		r.Memo.learn(secrets)
		return plain, nil
	}
	return nil
}

func (r *reader) values(ctx context.Context, ref valuesRef) ([]byte, error) {
	if err := r.Limits().Object(ref.object); err != nil {
		return nil, SpecError{err}
	}
	entries, err := r.entries(ctx, ref.object)
	if err != nil {
		return nil, err
	}
	data, ok := entries[ref.entry]
	if !ok {
		return nil, fmt.Errorf("%s has no key %s", ref.object, ref.entry)
	}
	documents, err := manifest.Documents(ref.object.String()+", key "+ref.entry, data)
	if err != nil {
		return nil, err
	}
	for _, document := range documents {
		if _, ok := document.Value.(map[string]any); !ok {
			return nil, fmt.Errorf("%s: key %s does not hold a YAML map of values", ref.object, ref.entry)
		}
		if ref.object.GroupKind() == manifest.SecretKind {
			r.Memo.learn(leaves(document.Value))
		}
	}
	return data, nil
}

// entries returns the data of a Secret or ConfigMap. One that is missing is an
// error: to go on without it would deploy the chart's defaults.
func (r *reader) entries(ctx context.Context, key manifest.Key) (map[string][]byte, error) {
	resource, _ := r.catalog.Preferred(key.GroupKind())
	data, err := r.object(ctx, resource, key)
	if err != nil {
		return nil, err
	}
	if data == nil {
		return nil, fmt.Errorf("%s does not exist", key)
	}
	var object struct{ Data map[string]string }
	if err := json.Unmarshal(data, &object); err != nil {
		return nil, fmt.Errorf("%s cannot be decoded", key)
	}
	entries := map[string][]byte{}
	for name, text := range object.Data {
		if entries[name] = []byte(text); key.GroupKind() == manifest.SecretKind {
			// The API server has checked the encoding.
			entries[name], _ = base64.StdEncoding.DecodeString(text)
		}
	}
	return entries, nil
}

var errConfined = errors.New("a lookup may read only the app's destination namespace")

// lookup answers Helm's lookup function. What the project would not let the app
// write it may not read either, and that is an error, never "absent".
func (r *reader) lookup(ctx context.Context, apiVersion, kind, namespace, name string) ([]byte, error) {
	gvk := schema.FromAPIVersionAndKind(apiVersion, kind)
	resource, served := r.catalog.Lookup(gvk)
	if !served && r.catalog.Silent(gvk.Group) {
		return nil, fmt.Errorf("lookup of %s: the server of API group %s does not answer", kind, gvk.Group)
	}
	if !served {
		return nil, nil
	}
	key := manifest.Key{Group: gvk.Group, Kind: kind, Name: name}
	var err error
	switch own := r.Claim().Namespace; {
	case name != "" && !validName(name):
		return nil, nil
	case resource.Namespaced && namespace != "" && namespace != own:
		key.Namespace, err = namespace, errConfined
	case resource.Namespaced:
		key.Namespace = own
		err = r.Limits().Object(key)
	case key.GroupKind() != manifest.NamespaceKind || name != own:
		err = r.Limits().Object(key)
	}
	if err != nil {
		return nil, fmt.Errorf("lookup of %s: %w", strings.TrimRight(key.String(), "/ "), err)
	}
	data, err := r.object(ctx, resource, key)
	if data != nil && key.GroupKind() == manifest.SecretKind {
		r.Memo.learn(secretValues(data))
	}
	return data, err
}

// object returns the JSON of an object, or of a list if key has no name, or nil.
func (r *reader) object(ctx context.Context, resource manifest.Resource, key manifest.Key) ([]byte, error) {
	get := r.unwatched
	if key.Name != "" && !r.excludes(key.GroupKind()) {
		get = r.watch
	}
	answer, err := get(ctx, resource, key)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.seen[resource.Path(key.Namespace, key.Name)] = answer.seen
	return answer.data, err
}

func (r *reader) watch(ctx context.Context, resource manifest.Resource, key manifest.Key) (read, error) {
	r.mu.Lock()
	r.watched[resource] = union(r.watched[resource], []manifest.Key{key})
	r.mu.Unlock()
	if r.Destination.Cluster.Account() != "" {
		// The cache is filled under another login, so the account must show that it may read the object.
		if _, err := r.unwatched(ctx, resource, key); err != nil {
			return read{}, err
		}
	}
	object, err := r.Destination.Cluster.Get(ctx, resource, key)
	if object == nil {
		return r.answer(resource, key, nil), err
	}
	return r.answer(resource, key, []*manifest.Live{object}), nil
}

func (r *reader) unwatched(ctx context.Context, resource manifest.Resource, key manifest.Key) (read, error) {
	m, path := r.Memo, resource.Path(key.Namespace, key.Name)
	m.mu.Lock()
	last, ok := m.reads[path]
	m.mu.Unlock()
	if ok && last.by == r.Destination.Cluster && !last.at.Before(r.notBefore) {
		return last, nil
	}
	started := time.Now()
	objects, err := r.fetch(ctx, resource, key)
	if err != nil {
		return read{}, err
	}
	last = r.answer(resource, key, objects)
	last.at, last.by = started, r.Destination.Cluster
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.reads == nil {
		m.reads = map[string]read{}
	}
	m.reads[path] = last
	return last, nil
}

// fetch asks the API server, under the app's account.
func (r *reader) fetch(ctx context.Context, resource manifest.Resource, key manifest.Key) ([]*manifest.Live, error) {
	if key.Name == "" {
		return r.Destination.Cluster.List(ctx, resource, key.Namespace)
	}
	object, err := r.Destination.Cluster.Fetch(ctx, resource, key)
	if object == nil {
		return nil, err
	}
	return []*manifest.Live{object}, nil
}

func (r *reader) answer(resource manifest.Resource, key manifest.Key, objects []*manifest.Live) read {
	items, foreign := make([]json.RawMessage, len(objects)), sha256.New()
	for i, object := range objects {
		// What was decoded from JSON encodes again.
		if items[i], _ = json.Marshal(stable(object)); object.Owner != r.Instance {
			foreign.Write(items[i])
		}
	}
	answer := read{seen: manifest.Digest(foreign.Sum(nil))}
	if key.Name == "" {
		answer.data, _ = json.Marshal(map[string]any{"apiVersion": resource.GroupVersion().String(), "kind": resource.Kind + "List", "items": items})
	} else if len(items) > 0 {
		answer.data = items[0]
	}
	return answer
}

// stable returns an object without what changes with each write of it.
func stable(object *manifest.Live) map[string]any {
	body := object.Body()
	manifest.RemoveField(body, "metadata", "managedFields")
	manifest.RemoveField(body, "metadata", "resourceVersion")
	return body
}
