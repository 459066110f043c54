package plan

import (
	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
)

// Cascade plans the deletion of an app's objects, by descending wave. All items must be live.
func Cascade(items []*Item, options Options, propagation string) *Plan {
	p := &Plan{options: options, awaitLast: true}
	for _, item := range items {
		s := &Step{Item: item, Verb: Keep, Phase: argo.SyncPhaseSync, Wave: -item.Marks().Wave()}
		switch {
		case item.GroupKind() == manifest.CRDKind:
			s.Note = "CRDs are never deleted"
		case item.Live.Deleting:
			s.Verb, s.Requests = Prune, release(item)
		case item.Heir != nil:
			options.handOver(s)
		case options.Spares(item, "Delete"), item.Live.Marks.KeptByHelm():
			s.Note = "ignored (no delete)"
		case item.ClaimedBy != nil && item.ClaimedBy.Heir != nil:
			s.Note = claimedNote(item)
		default:
			s.Verb, s.Confirm, s.Requests = Prune, options.Of(item).Get("Delete") == "confirm", deletion(item, propagation, true)
		}
		p.Steps = append(p.Steps, s)
	}
	p.sort()
	return p
}

// Overdue plans the deletion of the deferred objects that no old pod needs any longer.
func Overdue(items []*Item, options Options) *Plan {
	p := &Plan{options: options}
	for _, item := range items {
		if !item.Deferred() || item.Live.Deleting || len(item.UsedBy) > 0 {
			continue
		}
		s := &Step{Item: item, Verb: Prune, Phase: argo.SyncPhaseSync}
		if item.Heir != nil {
			options.handOver(s)
		} else if !options.Spares(item, "Prune") {
			s.Requests = deletion(item, "background", true)
		}
		if len(s.Requests) > 0 {
			p.Steps = append(p.Steps, s)
		}
	}
	return p
}
