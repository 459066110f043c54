package credential

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/internal/settings"
)

type data = map[string]string

var (
	noon       = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
	errRefused = errors.New("refused")
)

// entry says that a manager owns some keys of a field.
func entry(manager string, operation metav1.ManagedFieldsOperationType, at time.Time, field string, keys ...string) metav1.ManagedFieldsEntry {
	owned := map[string]struct{}{}
	for _, key := range keys {
		owned["f:"+key] = struct{}{}
	}
	fields, _ := json.Marshal(map[string]any{"f:" + field: owned})
	return metav1.ManagedFieldsEntry{Manager: manager, Operation: operation, Time: &metav1.Time{Time: at}, FieldsV1: metav1.NewFieldsV1(string(fields))}
}

// scene is a control namespace with a ledger. Each write takes a minute.
type scene struct {
	*testing.T
	ledger     *Ledger
	now        time.Time
	edition    uint64
	secrets    map[string]*corev1.Secret
	configMaps []Object
	settings   data
	apps       map[Target]bool
}

func newScene(t *testing.T, apps map[Target]bool) *scene {
	s := &scene{T: t, now: noon, secrets: map[string]*corev1.Secret{}, apps: apps}
	s.load(nil)
	return s
}

func (s *scene) load(stored []byte) {
	s.Helper()
	var err error
	if s.ledger, err = Load(stored, s.now); err != nil {
		s.Fatal(err)
	}
}

// restart goes on with only what the ledger stores.
func (s *scene) restart() { s.load(s.ledger.Encode()) }

// write replaces a Secret's data. The manager then owns all of it.
func (s *scene) write(name, role, manager string, values data) {
	s.now, s.edition = s.now.Add(time.Minute), s.edition+1
	secret := &corev1.Secret{Data: map[string][]byte{}, ObjectMeta: metav1.ObjectMeta{
		Name: name, UID: types.UID(name), ResourceVersion: strconv.FormatUint(s.edition, 10), Labels: data{settings.SecretTypeLabel: role},
		ManagedFields: []metav1.ManagedFieldsEntry{entry(manager, metav1.ManagedFieldsOperationUpdate, s.now, "data", slices.Collect(maps.Keys(values))...)},
	}}
	for key, value := range values {
		secret.Data[key] = []byte(value)
	}
	s.secrets[name] = secret
}

func (s *scene) remove(name string) {
	s.now, s.edition = s.now.Add(time.Minute), s.edition+1
	delete(s.secrets, name)
}

func (s *scene) own() Own {
	return Own{Settings: s.settings, Secret: func(name string) *corev1.Secret { return s.secrets[name] }, Serving: true}
}

func (s *scene) world() World {
	w := World{Edition: s.edition, Objects: slices.Clone(s.configMaps), Own: s.own(), Apps: func() map[Target]bool { return s.apps }}
	var parsed []settings.Secret
	for _, secret := range s.secrets {
		w.Objects, parsed = append(w.Objects, OfSecret(secret)), append(parsed, OfSecret(secret).parsed())
	}
	w.Routes = Routes{settings.ParseRepositories(parsed), settings.ParseClusters(parsed)}
	return w
}

// observe returns what is said of the changes.
func (s *scene) observe() string {
	var said []string
	for _, change := range s.ledger.Observe(s.world(), s.now) {
		said = append(said, change.String())
	}
	return strings.Join(said, "\n")
}

func (s *scene) try(target Target, failure error) News {
	s.ledger.Ask(target, s.now)
	return s.ledger.Tried(target, s.edition, failure, s.now)
}

// fails has a target fail, and checks what is blamed for that.
func (s *scene) fails(target Target, blame string) {
	s.Helper()
	s.try(target, errRefused)
	s.equal(s.ledger.Blame(target), blame)
}

func (s *scene) failures() string {
	var said []string
	for _, v := range s.ledger.Judge(s.own()) {
		if v.Blame != "" {
			said = append(said, v.Blame+": "+v.Cause)
		}
	}
	return strings.Join(said, "\n")
}

func (s *scene) equal(got, want string) {
	s.Helper()
	if got != want {
		s.Errorf("got  %q\nwant %q", got, want)
	}
}
