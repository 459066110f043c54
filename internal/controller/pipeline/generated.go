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
// the same inputs a second time. It does so once for an output, and only when an
// existing object differs. It reports whether it has just found any.
func (p *Pass) findGenerated(ctx context.Context, c Comparison, items []*plan.Item) (bool, error) {
	if !c.KeepGenerated || c.Desired == nil || c.Desired.generated != nil || c.Desired.again == nil ||
		!slices.ContainsFunc(items, func(item *plan.Item) bool { return item.Managed() && item.Live != nil && item.OutOfSync() }) {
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
	generated := map[manifest.Key][][]string{}
	for _, first := range c.Desired.Objects {
		if other := second.Find(first.Key); other != nil && other.Digest != first.Digest {
			generated[first.Key] = diff.Varying(first.Body(), other.Body())
		}
	}
	c.Desired.generated = generated
	return len(generated) > 0, nil
}
