package diff

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/moorcd/moor/internal/manifest"
)

// Change is one field that a write would change. Secret values in it are masked.
type Change struct {
	// Path is for people: spec.containers[name=web].image.
	Path string `json:"path"`
	// Before and After are nil where the field is absent.
	Before any `json:"before,omitempty"`
	After  any `json:"after,omitempty"`

	// seen identifies the path and its live value.
	seen manifest.Digest
}

// place is a position in the walk over a live object and its predicted successor.
type place struct {
	owners
	// name is the last field on the way.
	name string
	// path is for people; pointer is for matching secret paths.
	path, pointer string
	// want is what Git says here, if wanted.
	want   any
	wanted bool
	// whole says that the place lies inside a value that Git sets as a whole.
	whole bool
}

func (p place) field(name string) place {
	body, _ := p.want.(map[string]any)
	want, wanted := body[name]
	path := p.path + "." + name
	if strings.ContainsAny(name, "./[] ") {
		path = p.path + "[" + strconv.Quote(name) + "]"
	}
	return place{
		owners: p.owners.field(name), name: name, path: path, pointer: p.pointer + "/" + pointerEscaper.Replace(name),
		want: want, wanted: wanted, whole: p.whole || p.all.leaf() && p.wanted && !zero(p.want) || p.all.leaf() && selectors[p.name],
	}
}

var pointerEscaper = strings.NewReplacer("~", "~0", "/", "~1")

// changer lists the differences that concern Git: those in fields that it sets or used to set.
type changer struct {
	secrets []string
	// everything counts all fields as Git's.
	everything bool
	// exact counts the order of any list, and an empty list against none.
	exact bool
	// tolerant overlooks what the API server usually normalises, for when it cannot be asked.
	tolerant bool
	changes  []Change
}

// absent is the value of a field that is not there, which null is not.
type absent struct{}

func lookup(body map[string]any, name string) any {
	if value, ok := body[name]; ok {
		return value
	}
	return absent{}
}

func (c *changer) walk(before, after any, at place) {
	if isHidden(before) || isHidden(after) {
		return
	}
	if b, a, ok := both[map[string]any](before, after); ok && (len(a)+len(b) > 0 || isContainer(before) == isContainer(after)) {
		names := slices.AppendSeq(slices.Collect(maps.Keys(b)), maps.Keys(a))
		slices.Sort(names)
		// All of a value goes with it.
		at.whole = at.whole || after == any(absent{}) && at.ours != nil
		for _, name := range slices.Compact(names) {
			c.walk(lookup(b, name), lookup(a, name), at.field(name))
		}
		return
	}
	if b, a, ok := both[[]any](before, after); ok {
		// A custom resource stores an empty list, and may mean by it something else than by none.
		if c.exact && !c.tolerant && len(a)+len(b) == 0 && isContainer(before) != isContainer(after) {
			c.add(before, after, at)
		}
		c.walkList(b, a, at)
		return
	}
	if !sameScalar(before, after) && (!c.tolerant || !normalisedTo(before, after, at)) {
		c.add(before, after, at)
	}
}

// both returns two values as T, where an absent one counts as empty.
func both[T any](before, after any) (b, a T, ok bool) {
	b, isBefore := before.(T)
	a, isAfter := after.(T)
	_, noBefore := before.(absent)
	_, noAfter := after.(absent)
	return b, a, isBefore && (isAfter || noAfter) || isAfter && noBefore
}

func (c *changer) walkList(before, after []any, at place) {
	shape := at.all.listShape()
	if !shape.atomic() {
		beforeSteps, inBefore, uniqueBefore := shape.index(before)
		afterSteps, inAfter, uniqueAfter := shape.index(after)
		if uniqueBefore && uniqueAfter {
			c.walkItems(listPair{shape, after, before, afterSteps, beforeSteps, inAfter, inBefore}, at)
			return
		}
	}
	if len(before) != len(after) {
		before, after = slices.DeleteFunc(slices.Clone(before), isHidden), slices.DeleteFunc(slices.Clone(after), isHidden)
	}
	if len(before) != len(after) {
		c.add(before, after, at)
		return
	}
	for i := range before {
		index := strconv.Itoa(i)
		c.walk(before[i], after[i], place{
			name: at.name, path: at.path + "[" + index + "]", pointer: at.pointer + "/" + index, whole: c.concerns(at),
		})
	}
}

// walkItems compares lists with keys. In l, want is the list after and have the one before.
func (c *changer) walkItems(l listPair, at place) {
	gits, _ := at.want.([]any)
	_, inGit, _ := l.shape.index(gits)
	item := func(step string, i int) place {
		p := place{owners: at.at(step), name: at.name, path: at.path + itemLabel(step), pointer: at.pointer + "/" + strconv.Itoa(i), whole: at.whole}
		if l.shape.set && c.secret(p.pointer) || slices.ContainsFunc(l.shape.keys, func(key string) bool { return c.secret(p.pointer + "/" + key) }) {
			p.path = at.path + "[" + strconv.Itoa(i) + "]"
		}
		if j, ok := inGit[step]; ok {
			p.want, p.wanted = gits[j], true
		}
		return p
	}
	var orderBefore, orderAfter []any
	for i, step := range l.haveSteps {
		j, stays := l.wanted[step]
		switch {
		case stays:
			c.walk(l.have[i], l.want[j], item(step, i))
			if _, ok := inGit[step]; ok && !isHidden(l.have[i]) {
				orderBefore = append(orderBefore, itemLabel(step))
			}
		case !isHidden(l.have[i]):
			c.add(l.have[i], absent{}, item(step, i))
		}
	}
	for j, step := range l.wantSteps {
		if _, existed := l.live[step]; !existed && !isHidden(l.want[j]) {
			c.add(absent{}, l.want[j], item(step, j))
		} else if slices.Contains(orderBefore, any(itemLabel(step))) {
			orderAfter = append(orderAfter, itemLabel(step))
		}
	}
	// Variables may refer to earlier ones.
	counts := c.exact || at.name == "initContainers" || at.name == "env" && strings.Contains(encode(gits), "$(")
	if counts && !l.shape.set && !slices.Equal(orderBefore, orderAfter) {
		at.path += " (order)"
		c.add(orderBefore, orderAfter, at)
	}
}

// itemLabel turns k:{"name":"web"} into [name=web].
func itemLabel(step string) string {
	return "[" + labelCleaner.Replace(step[2:]) + "]"
}

var labelCleaner = strings.NewReplacer(`{"`, "", `":"`, "=", `":`, "=", `","`, ",", `,"`, ",", `"}`, "", "}", "", `"`, "")

func (c *changer) concerns(at place) bool {
	return c.everything || at.whole || at.wanted || at.ours != nil
}

func (c *changer) add(before, after any, at place) {
	if !c.concerns(at) || at.name == manifest.LastApplied {
		return
	}
	before, after = reveal(before), reveal(after)
	c.changes = append(c.changes, Change{
		Path:   strings.TrimPrefix(at.path, "."),
		Before: c.shown(before, at.pointer),
		After:  c.shown(after, at.pointer),
		seen:   sha256.Sum256([]byte(at.path + "=" + encode(before))),
	})
}

func (c *changer) shown(value any, pointer string) any {
	if _, ok := value.(absent); ok {
		return nil
	}
	if c.secret(pointer) {
		return manifest.Masked
	}
	return value
}

// secret reports whether the value at a pointer is, holds or is part of a secret.
// Positions in lists do not count, since a live item need not stand where Git's does.
func (c *changer) secret(pointer string) bool {
	position := func(step string) bool { return step != "" && strings.Trim(step, "0123456789") == "" }
	return slices.ContainsFunc(c.secrets, func(secret string) bool {
		a, b := strings.Split(pointer, "/"), strings.Split(secret, "/")
		n := min(len(a), len(b))
		return slices.EqualFunc(a[:n], b[:n], func(a, b string) bool { return a == b || position(a) && position(b) })
	})
}

// normalisedTo reports whether the API server is likely to store after as before.
func normalisedTo(before, after any, at place) bool {
	_, noBefore := before.(absent)
	_, noAfter := after.(absent)
	if noBefore && zero(after) && !isContainer(after) || noAfter && at.whole && at.ours == nil {
		return true
	}
	a, errA := resource.ParseQuantity(fmt.Sprint(before))
	b, errB := resource.ParseQuantity(fmt.Sprint(after))
	return errA == nil && errB == nil && a.Cmp(b) == 0 && (strings.Contains(at.path, ".resources.") || strings.Contains(at.path, ".hard"))
}
