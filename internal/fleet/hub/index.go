package hub

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/settings"
)

// holders returns the agents whose finalizers an app has.
func holders(app *argo.Application) (agents []string) {
	for _, finalizer := range app.Finalizers {
		if agent, ok := strings.CutPrefix(finalizer, moor.AgentFinalizerPrefix); ok {
			agents = append(agents, agent)
		}
	}
	return agents
}

// mentioned returns the names of the agents that an app, which may be nil, would concern if they existed. So no Agent changes it.
func mentioned(app *argo.Application) []string {
	if app == nil {
		return nil
	}
	owner, _ := moor.LocalApp(app)
	names := append(holders(app), owner, settings.AgentAt(app.Spec.Destination.Server), app.Spec.Destination.Name)
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}

// index finds apps by a name. The zero value has none.
type index struct {
	mu   sync.Mutex
	keys map[string]map[types.NamespacedName]bool
}

// move files an app under other names than before.
func (x *index) move(key types.NamespacedName, before, after []string) {
	if slices.Equal(before, after) {
		return
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, name := range before {
		if delete(x.keys[name], key); len(x.keys[name]) == 0 {
			delete(x.keys, name)
		}
	}
	for _, name := range after {
		if x.keys == nil {
			x.keys = map[string]map[types.NamespacedName]bool{}
		}
		if x.keys[name] == nil {
			x.keys[name] = map[types.NamespacedName]bool{}
		}
		x.keys[name][key] = true
	}
}

func (x *index) of(name string) []types.NamespacedName {
	x.mu.Lock()
	defer x.mu.Unlock()
	return slices.Collect(maps.Keys(x.keys[name]))
}

func (x *index) names() []string {
	x.mu.Lock()
	defer x.mu.Unlock()
	return slices.Collect(maps.Keys(x.keys))
}
