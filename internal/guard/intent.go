package guard

import (
	"cmp"
	"slices"
	"time"

	"github.com/moorcd/moor/api/argo"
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

func (k Key) String() string { return k.Kind + " " + k.Namespace + "/" + k.Name }

func (k Key) compare(other Key) int {
	return cmp.Or(cmp.Compare(k.Kind, other.Kind), cmp.Compare(k.Namespace, other.Namespace), cmp.Compare(k.Name, other.Name))
}

// Intent is what an app or a set is meant to be, and how far it has got. A set has only Spec and Deleting. Nobody changes one.
type Intent struct {
	// Spec is a digest of the spec, and of the annotations and finalizers that decide what is written or deleted.
	Spec string `json:"spec"`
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
}

// Sync is a full sync that has begun.
type Sync struct {
	Revisions []string `json:"revisions"`
	// Output is a digest of what it rendered.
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
