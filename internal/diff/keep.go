package diff

import (
	"strconv"
	"strings"
)

// keepGenerated puts the live value at each of Options.Generated into the desired
// body. Where the object has none yet, the rendered one stands.
func (p *Pair) keepGenerated(want map[string]any) {
	if len(p.options.Generated) == 0 {
		return
	}
	// What a tool set when it installed the object is no edit.
	at := owners{all: p.owners.all}
	for _, e := range p.entries {
		if e.role == updater && byHand(e.manager) && e.manager != "helm" && e.manager != "kubectl-create" {
			at.hand = at.hand.union(e.fields)
		}
	}
	for _, path := range p.options.Generated {
		p.keep(want, p.have, at, path, path)
	}
}

func (p *Pair) keep(want, have any, at owners, rest, path []string) any {
	if len(rest) == 0 {
		if p.pinned = true; at.hand != nil {
			p.edited = append(p.edited, strings.Join(path, "."))
		}
		return have
	}
	// What lies inside an atomic value has that value's owners.
	below := func(step string) owners {
		if at.all.leaf() {
			return at
		}
		return at.at(step)
	}
	switch w := want.(type) {
	case map[string]any:
		h, _ := have.(map[string]any)
		if child, live := h[rest[0]]; live && w[rest[0]] != nil {
			w[rest[0]] = p.keep(w[rest[0]], child, below("f:"+rest[0]), rest[1:], path)
		}
	case []any:
		h, _ := have.([]any)
		i, err := strconv.Atoi(rest[0])
		if err != nil || i >= len(w) {
			break
		}
		j, live, step := i, i < len(h), ""
		if shape := at.all.listShape(); !shape.atomic() {
			_, positions, _ := shape.index(h)
			step = shape.itemStep(w[i])
			j, live = positions[step]
		}
		if live {
			w[i] = p.keep(w[i], h[j], below(step), rest[1:], path)
		}
	}
	return want
}
