package plan

import (
	"slices"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
)

// Cascade plans the deletion of an app's objects, by descending wave. items hold
// only what is live; self is the Application, which may be one of its own objects.
func Cascade(items []*Item, options Options, propagation string, self manifest.Key) *Plan {
	p := &Plan{options: options, awaitLast: true}
	for _, item := range items {
		if item.Live == nil || item.Live.Dependent || item.Key == self {
			continue
		}
		s := &Step{Item: item, Verb: Keep, Phase: argo.SyncPhaseSync, Wave: -item.Marks().Wave()}
		switch option := options.Of(item).Get("Delete"); {
		case item.GroupKind() == manifest.CRDKind:
			s.Note = "CRDs are never deleted"
		case item.Live.Deleting:
			s.Verb, s.Requests = Prune, release(item)
		case item.Heir != nil:
			options.handOver(s)
		case option != "" && option != "true" && option != "confirm", item.Live.Marks.KeptByHelm():
			s.Note = "ignored (no delete)"
		default:
			s.Verb, s.Confirm, s.Requests = Prune, option == "confirm", deletion(item, propagation, true)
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
		} else if slices.Contains([]string{"", "true", "confirm"}, options.Of(item).Get("Prune")) {
			s.Requests = deletion(item, "background", true)
		}
		if len(s.Requests) > 0 {
			p.Steps = append(p.Steps, s)
		}
	}
	return p
}
