package applicationset

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/depend"
	"github.com/moorcd/moor/internal/manifest"
)

// needsOf returns the generated apps that one of them depends on, directly or through other apps of
// the namespace. With a cycle there is no order to keep, and the apps say so themselves.
func needsOf(app *argo.Application, generated map[string][]*argo.Application, s surroundings) (names []string) {
	keys, err := depend.Graph(func(key types.NamespacedName) *argo.Application {
		switch namesakes := generated[key.Name]; {
		case key.Namespace != app.Namespace:
			return nil
		case namesakes != nil:
			return namesakes[0]
		}
		return s.find(key.Name)
	}).Needs(manifest.NameOf(app))
	for _, key := range keys {
		if err == nil && key.Namespace == app.Namespace && generated[key.Name] != nil {
			names = append(names, key.Name)
		}
	}
	return names
}

// round is writes that may be made at once.
type round struct {
	create []*argo.Application
	update []Update
}

// rounds puts each app's write after those of its dependencies, or it would take their old spec for a ready one.
func (c *Changes) rounds() []round {
	// An app needs all that its dependencies do, and them too.
	rank := map[string]int{}
	for _, m := range c.members {
		rank[m.name] = len(m.needs)
	}
	ranked := map[int]round{}
	for _, app := range c.Create {
		r := ranked[rank[app.Name]]
		ranked[rank[app.Name]] = round{append(r.create, app), r.update}
	}
	for _, u := range c.Update {
		r := ranked[rank[u.Live.Name]]
		ranked[rank[u.Live.Name]] = round{r.create, append(r.update, u)}
	}
	var rounds []round
	for _, n := range slices.Sorted(maps.Keys(ranked)) {
		rounds = append(rounds, ranked[n])
	}
	return rounds
}
