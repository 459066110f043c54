package guard

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
)

// The kinds that are held.
const (
	App = "Application"
	Set = "ApplicationSet"
)

// Key names an app or a set.
type Key struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

// KeyOf returns the key of an object of a kind.
func KeyOf(kind string, object metav1.Object) Key {
	return Key{kind, object.GetNamespace(), object.GetName()}
}

func (k Key) String() string { return k.Kind + " " + k.Namespace + "/" + k.Name }

func (k Key) compare(other Key) int {
	return cmp.Or(cmp.Compare(k.Kind, other.Kind), cmp.Compare(k.Namespace, other.Namespace), cmp.Compare(k.Name, other.Name))
}

// Intent is what an app or a set is meant to be, and how far it has got. A set has only Spec, ProjectName and Deleting. Nobody changes one.
type Intent struct {
	// Spec is a digest of the spec, and of the annotations and finalizers that decide what is written or deleted.
	Spec string `json:"spec"`
	// ProjectName is that of the app, or of the set's template.
	ProjectName string `json:"projectName,omitempty"`
	// Project is a digest of the limits, windows and policies that the app is under.
	Project string `json:"project,omitempty"`
	// Pin and Pause are digests, and empty if the app has none.
	Pin      string `json:"pin,omitempty"`
	Pause    string `json:"pause,omitempty"`
	Deleting bool   `json:"deleting,omitempty"`
	// Sources are for people: each has its repository, its path or chart, and its target revision.
	Sources []string `json:"sources,omitempty"`
	// Revisions are those that the app was last compared at, one for each source.
	Revisions []string `json:"revisions,omitempty"`
	// Sync is the last full sync, or nil.
	Sync *Sync `json:"sync,omitempty"`
	// Admission is set for an Agent.
	Admission *Admission `json:"admission,omitempty"`
}

// Sync is a full sync that has begun.
type Sync struct {
	Revisions []string `json:"revisions"`
	// Output is a digest of what it rendered, and Spec and Inputs of what that came from.
	Spec    string              `json:"spec,omitempty"`
	Inputs  string              `json:"inputs,omitempty"`
	Output  string              `json:"output,omitempty"`
	Phase   argo.OperationPhase `json:"phase"`
	Started time.Time           `json:"started"`
}

// Equal reports whether two, either of which may be nil, are the same sync in the same phase.
func (s *Sync) Equal(other *Sync) bool {
	if s == nil || other == nil {
		return s == other
	}
	return slices.Equal(s.Revisions, other.Revisions) && s.Output == other.Output && s.Phase == other.Phase && s.Started.Equal(other.Started)
}

// Differences names the parts of what is asked for that are not as in another intent. What is only status does not count.
func (i *Intent) Differences(other *Intent) (parts []string) {
	for _, part := range []struct {
		name    string
		differs bool
	}{
		{"spec", i.Spec != other.Spec}, {"project", i.Project != other.Project}, {"pin", i.Pin != other.Pin},
		{"pause", i.Pause != other.Pause}, {"deletion", i.Deleting != other.Deleting},
	} {
		if part.differs {
			parts = append(parts, part.name)
		}
	}
	return parts
}

// Digest identifies a value that was decoded from JSON.
func Digest(value any) string {
	data, _ := json.Marshal(value)
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}

// passing are the annotations that ask for something once, or that say who made the object.
var passing = []string{argo.AnnotationKeyRefresh, manifest.DeletionApproved, manifest.HookAttempt, "argocd.argoproj.io/hydrate", "argocd.argoproj.io/application-set-refresh"}

// SpecOf returns the Spec of an app's intent. An app that is made again as it was has the same.
func SpecOf(app *argo.Application) string {
	cascade := slices.DeleteFunc(slices.Clone(app.Finalizers), func(name string) bool { return !strings.HasPrefix(name, argo.ResourcesFinalizerName) })
	return Digest([]any{app.Spec, switches(app), strings.Join(cascade, " ")})
}

// OfSet returns the intent of a set.
func OfSet(set *argo.ApplicationSet) *Intent {
	return &Intent{Spec: Digest([]any{set.Spec, switches(set)}), ProjectName: set.Spec.Template.Spec.Project, Deleting: set.DeletionTimestamp != nil}
}

// switches returns the annotations by which Moor is told how to treat an object.
func switches(object metav1.Object) map[string]string {
	kept := map[string]string{}
	maps.Copy(kept, object.GetAnnotations())
	maps.DeleteFunc(kept, func(name, _ string) bool {
		return !strings.HasPrefix(name, "moorcd.io/") && !strings.HasPrefix(name, "argocd.argoproj.io/") || slices.Contains(passing, name)
	})
	return kept
}
