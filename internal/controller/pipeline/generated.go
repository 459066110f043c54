package pipeline

import (
	"context"
	"fmt"
	"slices"

	"github.com/moorcd/moor/internal/diff"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
	"github.com/moorcd/moor/internal/render"
)

// findGenerated learns which fields a chart makes up anew each time, by rendering
// the same inputs a second time. It does so once for an output, and only when the
// comparison has a use for them. It reports whether that must be made again.
func (p *Pass) findGenerated(ctx context.Context, c Comparison, items []*plan.Item) (bool, error) {
	if c.Desired == nil || c.Desired.varying != nil || c.Desired.again == nil || !slices.ContainsFunc(items, c.needsVarying) {
		return false, nil
	}
	var results []*render.Result
	var err error
	p.wait(func() { results, err = c.Desired.again(ctx) })
	second := &Output{from: c.Desired.from, results: results}
	if err == nil {
		err = second.prepare(p.Subject, p.Memo.learnt())
	}
	if err != nil {
		return false, fmt.Errorf("render again to find generated values: %w", p.redactor(nil).error(err))
	}
	c.Desired.varying = variationsOf(c.Desired.Objects, second.Objects)
	return c.KeepGenerated && len(c.Desired.varying) > 0, nil
}

// needsVarying reports whether an item has generated values to keep, or may be written by a plan that needs a digest.
func (c Comparison) needsVarying(item *plan.Item) bool {
	if !item.Managed() {
		return c.FindVarying && item.Hook != ""
	}
	return c.KeepGenerated && item.Live != nil && item.OutOfSync() ||
		c.FindVarying && (item.OutOfSync() || item.Verdict.Ignored || len(item.Compare.Overlook) > 0 || c.Options.Replaces(item))
}

// variationsOf compares two renders of the same inputs.
func variationsOf(first, second []*manifest.Object) map[manifest.Key][]diff.Variation {
	others := make(map[manifest.Key]*manifest.Object, len(second))
	for _, o := range second {
		others[keyInRender(o)] = o
	}
	varying := map[manifest.Key][]diff.Variation{}
	var lone []*manifest.Object
	for _, o := range first {
		key := keyInRender(o)
		if other := others[key]; other == nil {
			lone = append(lone, o)
		} else if other.Digest != o.Digest {
			varying[key] = diff.Variations(o.Body(), other.Body())
		}
		delete(others, key)
	}
	// An object whose very name is made up is known by where it was written, if no other such object was written there.
	for _, o := range lone {
		var twins []*manifest.Object
		for _, other := range others {
			if other.GroupKind() == o.GroupKind() && other.Origin == o.Origin {
				twins = append(twins, other)
			}
		}
		if len(twins) == 1 {
			varying[keyInRender(o)] = diff.Variations(o.Body(), twins[0].Body())
		}
	}
	return varying
}

// keyInRender tells apart the hooks that have only a generateName.
func keyInRender(o *manifest.Object) manifest.Key {
	key := o.Key
	if key.Name == "" {
		key.Name = generatedName(o)
	}
	return key
}

// generatedName has the phases, since the names that a hook is given do.
func generatedName(o *manifest.Object) string {
	return fmt.Sprint(o.GenerateName, "* ", slices.Sorted(slices.Values(o.Marks.Hooks())))
}

// renderedKey returns the keyInRender of the object that an item was made of.
func renderedKey(item *plan.Item) manifest.Key {
	key := item.Key
	if item.NameGenerated() {
		key.Name = generatedName(item.Desired)
	}
	return key
}
