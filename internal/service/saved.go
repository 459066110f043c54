package service

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/internal/plan/report"
)

// synced returns the apps of a saved plan that are synced, rather than deleted.
func synced(saved *report.Document) []report.App {
	return slices.DeleteFunc(slices.Clone(saved.Apps), func(app report.App) bool { return len(app.Sources) == 0 })
}

// FilesOf returns the files that a saved plan's apps were read from.
func FilesOf(saved *report.Document) (files []string, err error) {
	for _, app := range synced(saved) {
		if app.File == StandardInput {
			return nil, fmt.Errorf("app %s was read from standard input; give it again with -f", app.ID())
		}
		if app.File != "" && !slices.Contains(files, app.File) {
			files = append(files, app.File)
		}
	}
	return files, nil
}

// Repeat makes the request one for a saved plan again. Its Input must hold the apps that came from files.
func (r *PlanRequest) Repeat(saved *report.Document) error {
	switch saved.Outcome {
	case report.Denied:
		return Refusal{Reason: "the saved plan was denied"}
	case report.Error:
		return errors.New("the saved plan has an error")
	}
	r.saved = saved
	fromFiles := false
	for _, app := range synced(saved) {
		switch namespace, name, _ := strings.Cut(app.Set, "/"); {
		case app.Parent != "":
			return fmt.Errorf("the saved plan reaches app %s through its parent %s; apply the parent alone, and leave its children to the controller", app.ID(), app.Parent)
		case app.File != "":
		case app.Set != "":
			if key := (types.NamespacedName{Namespace: namespace, Name: name}); !slices.Contains(r.sets, key) {
				r.sets = append(r.sets, key)
			}
		default:
			r.Names = append(r.Names, app.ID())
		}
		for _, source := range app.Sources {
			fromFiles = fromFiles || source.WorkTree
		}
	}
	if !fromFiles && r.Revision == "" {
		r.Dirs = nil
	}
	return nil
}

// savedApp returns what the saved plan has for an entry, or nil.
func (p *Plan) savedApp(e *entry) *report.App {
	if saved := p.request.saved; saved != nil {
		if i := slices.IndexFunc(saved.Apps, func(app report.App) bool {
			return app.ID() == e.id() || e.err != nil && e.set != "" && app.Set == e.set
		}); i >= 0 {
			return &saved.Apps[i]
		}
	}
	return nil
}

// pruneOf reads off a saved plan whether it prunes. It is nil if there was nothing to prune.
func pruneOf(saved *report.App) *bool {
	if saved.Counts.Delete+saved.Counts.HandOver+saved.Counts.Left == 0 {
		return nil
	}
	return new(saved.Counts.Delete+saved.Counts.HandOver > 0)
}

// matchesSaved says how the plan differs from the saved one that it repeats, or nil.
func (p *Plan) matchesSaved(approved []string) error {
	if p.request.saved == nil {
		return nil
	}
	for _, saved := range synced(p.request.saved) {
		asks := slices.IndexFunc(saved.Findings, func(f report.Finding) bool { return f.Level == report.Approve })
		switch e := p.entries[saved.ID()]; {
		case e == nil:
			return fmt.Errorf("the saved plan is stale: there is no app %s any longer; plan again", saved.ID())
		case e.report.Digest != saved.Digest || e.report.Destination != saved.Destination:
			return fmt.Errorf("the saved plan is stale: app %s had the digest %s, and has %s now. Its sources or the cluster have changed, "+
				"or the plan was made with a --revision that is missing here; plan again", saved.ID(), saved.Digest, e.report.Digest)
		case asks >= 0 && saved.Outcome == report.Change && !slices.Contains(approved, saved.Digest):
			// The policy that asked may be a file which this run was not given.
			return Refusal{Reason: fmt.Sprintf("app %s: the plan needs approval: %s. To give it, add: --approve %s", saved.ID(), saved.Findings[asks].Message, saved.Digest)}
		}
	}
	return nil
}
