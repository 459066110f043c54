package pipeline

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/moorcd/moor/internal/plan"
)

// verify dry-runs each pending write whose preconditions exist, so that one invalid object applies nothing.
func (p *Pass) verify(ctx context.Context, e *Execution, pl *plan.Plan, items []*plan.Item, move plan.Move, fresh bool) (Progress, bool, error) {
	next := make(map[*plan.Step]bool, len(move.Run))
	for _, s := range move.Run {
		next[s] = true
	}
	var untried []*plan.Item
	var refused []*plan.Step
	for _, s := range pl.Steps {
		if !s.Applies() || s.Verdict.Verified || !e.Results.Pending(s) || s.Blocked(e.Results) != "" || e.Results.Halted() && !next[s] {
			continue
		}
		id := fmt.Sprint(s.Key, s.Hook)
		runs, tried := e.tried[id]
		switch {
		case !tried && (fresh || next[s] || s.Verdict.Refusal == nil), tried && next[s] && runs != e.runs:
			e.tried[id] = e.runs
			untried = append(untried, s.Item)
		case tried && s.Verdict.Refusal != nil && s.Verdict.Refusal.Final:
			refused = append(refused, s)
		}
	}
	if len(untried) > 0 {
		return Progress{}, true, p.judge(ctx, untried, items, e.Options, true)
	}
	// What another step may mend is left to the write itself.
	refused = slices.DeleteFunc(refused, func(s *plan.Step) bool { return pl.MayMend(s, e.Results) })
	if len(refused) == 0 {
		return Progress{}, false, nil
	}
	if time.Since(p.Memo.crdWritten) < crdSettling && !fresh {
		return Progress{Message: "waiting for the cluster to take up a changed CRD", Retry: soon}, false, nil
	}
	for _, s := range refused {
		e.Results.Halt(s, s.Verdict.Refusal.Message)
	}
	if fresh {
		return Progress{Ended: true, Outcome: plan.Failed, Message: pl.Failures(e.Results)}, false, nil
	}
	return Progress{}, true, nil
}
