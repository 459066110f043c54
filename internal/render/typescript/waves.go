package typescript

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
)

// order is one call of dependsOn, with objects as positions among those returned.
type order struct {
	Place          string
	Objects, Needs []int
	// Missing names the needs that were not returned.
	Missing []string
}

// node is an object in the graph of dependencies.
type node struct {
	*manifest.Object
	needs []edge
	// wave is final once the node is placed. latest is the last wave that the fixed waves of its dependents leave it.
	wave, latest int
	visited      bool
}

type edge struct {
	to    *node
	place string
}

// isFixed reports whether the user has chosen the wave.
func (n *node) isFixed() bool {
	return strings.TrimSpace(n.Marks[manifest.SyncWave]) != "" || n.Marks["helm.sh/hook-weight"] != ""
}

func (n *node) name() string { return n.Kind + " " + n.Name + n.GenerateName }

// setWaves replaces the objects that need another sync wave for the orders to hold.
// A wave that the user set stays, and each of the others stays as near to 0 as it can.
func setWaves(objects []*manifest.Object, orders []order) error {
	if len(orders) == 0 {
		return nil
	}
	nodes, err := link(objects, orders)
	if err != nil {
		return err
	}
	sorted, err := needsFirst(nodes)
	if err != nil {
		return err
	}
	for _, n := range slices.Backward(sorted) {
		if n.isFixed() {
			n.latest = n.wave
		}
		for _, need := range n.needs {
			need.to.latest = min(need.to.latest, n.latest-1)
		}
	}
	for _, n := range sorted {
		if !n.isFixed() {
			n.wave = min(0, n.latest)
		}
		for _, need := range n.needs {
			if need.to.wave >= n.wave && n.isFixed() {
				return fmt.Errorf("%s: %s is set to sync wave %d, but depends on %s, which cannot come before wave %d",
					need.place, n.name(), n.wave, need.to.name(), need.to.wave)
			}
			n.wave = max(n.wave, need.to.wave+1)
		}
	}
	for i, n := range nodes {
		if n.wave != n.Marks.Wave() {
			body := n.Body()
			manifest.SetField(body, strconv.Itoa(n.wave), "metadata", "annotations", manifest.SyncWave)
			if objects[i], err = n.With(body); err != nil {
				return err
			}
		}
	}
	return nil
}

func link(objects []*manifest.Object, orders []order) ([]*node, error) {
	nodes := make([]*node, len(objects))
	for i, o := range objects {
		nodes[i] = &node{Object: o, wave: o.Marks.Wave(), latest: math.MaxInt}
	}
	for _, o := range orders {
		if len(o.Objects) > 0 && len(o.Missing) > 0 {
			return nil, fmt.Errorf("%s: dependsOn names %s, which the program does not return", o.Place, o.Missing[0])
		}
		for _, i := range o.Objects {
			for _, j := range o.Needs {
				n, need := nodes[i], nodes[j]
				switch phase, needed := phaseOf(n), phaseOf(need); {
				case i == j, phase == outOfSync, needed == outOfSync, needed < phase:
				case needed == phase:
					n.needs = append(n.needs, edge{need, o.Place})
				case len(o.Objects) == 1 && len(o.Needs) == 1:
					// Among many, such as a chart's objects, hooks keep the phases that they were given.
					return nil, fmt.Errorf("%s: %s cannot depend on %s, which belongs to a later phase of the sync", o.Place, n.name(), need.name())
				}
			}
		}
	}
	return nodes, nil
}

// outOfSync is the phase of a hook that no successful sync runs.
const outOfSync = -1

var phases = []argo.HookType{argo.HookTypePreSync, argo.HookTypeSync, argo.HookTypePostSync}

// phaseOf returns the position in phases at which an object is first applied. Waves order objects only within a phase.
func phaseOf(n *node) int {
	hooks := []argo.HookType{argo.HookTypeSync}
	if n.Marks.IsHook() {
		hooks = n.Marks.Hooks()
	}
	return slices.IndexFunc(phases, func(phase argo.HookType) bool { return slices.Contains(hooks, phase) })
}

// needsFirst sorts the nodes so that each follows all that it needs, or names a cycle.
func needsFirst(nodes []*node) ([]*node, error) {
	var sorted, path []*node
	var visit func(*node) error
	visit = func(n *node) error {
		if n.visited {
			return nil
		}
		path = append(path, n)
		for _, need := range n.needs {
			if i := slices.Index(path, need.to); i >= 0 {
				var names []string
				for _, member := range append(path[i:], need.to) {
					names = append(names, member.name())
				}
				return fmt.Errorf("%s: dependsOn forms a cycle: %s", need.place, strings.Join(names, " -> "))
			}
			if err := visit(need.to); err != nil {
				return err
			}
		}
		n.visited, path, sorted = true, path[:len(path)-1], append(sorted, n)
		return nil
	}
	for _, n := range nodes {
		if err := visit(n); err != nil {
			return nil, err
		}
	}
	return sorted, nil
}
