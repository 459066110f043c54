package pipeline

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/moorcd/moor/internal/diff"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
)

const (
	parallelDryRuns = 8
	// verifiedFor is how long a dry run vouches for a write.
	verifiedFor = time.Minute
	// RefusedFor is how long a refusal is remembered.
	RefusedFor = 30 * time.Second
)

func idOf(item *plan.Item, options plan.Options) verdictID {
	c, own := item.Compare, options.Of(item)
	return verdictID{item.Key, item.Desired.Digest, fmt.Sprint(
		c.RespectIgnored, c.Changed, len(c.Overlook), len(c.Generated), c.Predecessors, own.Get("ServerSideApply"), "/", own.Get("Validate"),
		options.Replaces(item), options.Forces(item),
	)}
}

func (m *Memo) contentOf(item *plan.Item) manifest.Digest {
	if item.Live == nil {
		return manifest.Digest{}
	}
	return m.factsOf(item.Live).content
}

// recall fills in the remembered verdict on an item, and reports whether there is one.
func (p *Pass) recall(item *plan.Item, options plan.Options) bool {
	item.Verdict.Way = firstWay(item, options)
	v := p.Memo.verdicts[idOf(item, options)]
	if v == nil || v.content != p.Memo.contentOf(item) || v.Refusal != nil && time.Since(v.asked) > RefusedFor {
		return false
	}
	v.pass, item.Verdict = p.Memo.pass, v.Verdict
	item.Verdict.Verified = v.Verified && time.Since(v.asked) < verifiedFor
	return true
}

func (p *Pass) remember(item *plan.Item, options plan.Options) {
	p.Memo.verdicts[idOf(item, options)] = &verdict{Verdict: item.Verdict, content: p.Memo.contentOf(item), asked: time.Now(), pass: p.Memo.pass}
}

// settle notes that an item agrees with its manifest.
func (p *Pass) settle(item *plan.Item, accepted []manifest.Digest) {
	p.Memo.settled[item.Key] = settled{item.Desired, accepted}
	item.Compare.Changed, item.Compare.Previous, item.Compare.Accepted = false, nil, accepted
}

func firstWay(item *plan.Item, options plan.Options) plan.Way {
	if options.Of(item).Get("ServerSideApply") == "false" {
		return plan.Way{ThreeWay: "ServerSideApply=false is set"}
	}
	return plan.Way{}
}

// judge gives a verdict on each of some items. With verify, it dry-runs their
// writes whether they differ or not.
func (p *Pass) judge(ctx context.Context, some, all []*plan.Item, options plan.Options, verify bool) error {
	trials := make([]*trial, len(some))
	refuse := p.redactor(all).refuse
	var group errgroup.Group
	group.SetLimit(parallelDryRuns)
	for i, item := range some {
		trials[i] = &trial{pass: p, item: item, options: options, refuse: refuse}
		group.Go(func() error { return trials[i].run(ctx, verify) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for _, t := range trials {
		if t.item.Hook == "" && t.item.Live != nil && len(t.item.Verdict.Changes) == 0 && t.item.Verdict.Refusal == nil {
			p.settle(t.item, t.accepted)
		}
		p.remember(t.item, options)
	}
	return ctx.Err()
}

// trial finds out how one item compares, and in which way it can be written.
type trial struct {
	pass    *Pass
	item    *plan.Item
	options plan.Options
	refuse  func(error, *plan.Item) *plan.Refusal
	// accepted is the residue, if the item is in sync.
	accepted []manifest.Digest
	// doubtful says that the item differs only in what admission may have added at its creation. That deletes nothing.
	doubtful bool
}

func (t *trial) run(ctx context.Context, verify bool) error {
	item := t.item
	item.Verdict = plan.Verdict{Way: firstWay(item, t.options)}
	if item.Live == nil || item.Hook != "" && t.options.RecreatesHook(item) {
		t.create(ctx)
		return nil
	}
	pair, err := diff.NewPair(item.Desired, item.Live, item.Compare)
	if err != nil {
		return err
	}
	result, ask, err := pair.Suspect()
	if err != nil {
		return err
	}
	item.Verdict.Result, t.accepted = result, item.Compare.Accepted
	if !ask && !verify {
		return nil
	}
	if err := t.update(ctx, pair); err != nil {
		return err
	}
	v := &item.Verdict
	if v.Refusal == nil && len(v.Changes) == 0 {
		t.accepted = pair.Residue()
	}
	replaces, forces := t.options.Replaces(item), t.options.Forces(item) && !t.doubtful
	switch {
	case forces && (replaces && verify || len(v.Changes) > 0 && v.Refusal != nil && (v.Refusal.Invalid || v.Refusal.Immutable)):
		v.Way.Recreate = !replaces
		t.create(ctx)
	case !replaces && t.rebinds():
		v.Way.Recreate = true
		t.create(ctx)
	case replaces && verify:
		t.try(ctx, func() plan.Write { return t.options.Replace(item, pair, v.Way) })
	case replaces:
		v.Verified = false
	}
	return nil
}

// rebinds reports whether the item is a binding whose role has changed, which no update can do. As in
// Argo CD it is deleted and created again without Force=true, unless ServerSideApply=true is set.
func (t *trial) rebinds() bool {
	item := t.item
	binding := item.Group == "rbac.authorization.k8s.io" && (item.Kind == "RoleBinding" || item.Kind == "ClusterRoleBinding")
	return binding && item.Verdict.Refusal != nil && item.Verdict.Refusal.Immutable && !t.options.Of(item).On("ServerSideApply")
}

func (t *trial) create(ctx context.Context) {
	v := &t.item.Verdict
	t.try(ctx, func() plan.Write { return t.options.Create(t.item, v.Way) })
	// The old object still holds its name, and perhaps an address or a port.
	if t.item.Live != nil && v.Refusal != nil && (v.Refusal.Exists || v.Refusal.Ordering) {
		v.Verified, v.Refusal = true, nil
	}
}

func (t *trial) update(ctx context.Context, pair *diff.Pair) error {
	v := &t.item.Verdict
	write := func() plan.Write { return t.options.Update(t.item, pair, v.Way) }
	// A refusal names fields by this guess.
	guess, err := pair.Guess()
	if err != nil {
		return err
	}
	// What it takes for a default may be the very change that Git has made.
	overlooked := len(guess.Changes) == 0 && len(v.Changes) > 0 && t.item.Compare.Changed
	if !overlooked {
		v.Result = guess
	}
	answer := t.try(ctx, write)
	if first := v.Refusal; first != nil && first.Invalid && !first.Immutable {
		v.Way.Wide = true
		if answer = t.try(ctx, write); v.Refusal != nil {
			v.Way.Wide, v.Refusal = false, first
		}
	}
	if !v.Verified {
		// With no previous manifest, the commit may have been for another object. Then only the API server can tell.
		if overlooked && t.item.Compare.Previous == nil {
			if t.doubtful = v.Refusal.Immutable; !t.doubtful {
				v.Result = guess
			}
		}
		return nil
	}
	var predicted map[string]any
	if err := kjson.Unmarshal(answer, &predicted); err != nil {
		return fmt.Errorf("%s: decode the dry run's answer: %w", t.item.Describe(), err)
	}
	v.Result, err = pair.Changes(predicted)
	return err
}

// try dry-runs a write, and falls back on the three-way patch if server-side apply will not take the manifest.
func (t *trial) try(ctx context.Context, build func() plan.Write) []byte {
	v, cluster := &t.item.Verdict, t.pass.Destination.Cluster
	unfit := func(err error) bool {
		switch refusal := t.refuse(err, t.item); {
		case v.Way.ThreeWay != "":
			return false
		case refusal.DuplicateKeys:
			v.Way.ThreeWay = "a list holds two items with one key, which server-side apply refuses"
		case refusal.Null:
			v.Way.ThreeWay = "server-side apply would leave a null that the schema refuses"
		case refusal.Undeclared && t.options.Of(t.item).Get("Validate") == "false":
			v.Way.ThreeWay = "it has fields that its schema does not declare, which server-side apply refuses"
		}
		return v.Way.ThreeWay != ""
	}
	write := build()
	if write.Fit != nil {
		if _, err := cluster.DryRun(ctx, *write.Fit); err != nil && unfit(err) {
			write = build()
		}
	}
	answer, err := cluster.DryRun(ctx, write.Probe)
	if err != nil && unfit(err) {
		answer, err = cluster.DryRun(ctx, build().Probe)
	}
	if v.Verified, v.Refusal = err == nil, nil; err != nil {
		v.Refusal = t.refuse(err, t.item)
	}
	return answer
}

// written notes what an apply made of an item: it is in sync by definition.
func (p *Pass) written(step *plan.Step, now *manifest.Live, options plan.Options) {
	if step.GroupKind() == manifest.CRDKind {
		p.Memo.crdWritten = time.Now()
	}
	if step.Hook != "" {
		return
	}
	item := *step.Item
	item.Live, item.Verdict = now, plan.Verdict{Result: diff.Result{Edited: step.Verdict.Edited}, Way: plan.Way{ThreeWay: step.Verdict.Way.ThreeWay}}
	item.Compare.Changed, item.Compare.Previous, item.Compare.Accepted, item.Compare.Overlook = false, nil, nil, nil
	if pair, err := diff.NewPair(item.Desired, now, item.Compare); err == nil {
		p.settle(&item, pair.Residue())
		p.remember(&item, options)
	}
}
