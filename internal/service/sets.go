package service

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/applicationset"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/manifest"
)

func sameSet(l lead) bool {
	return l.setBefore == l.setAfter || l.setBefore != nil && encode(l.setBefore.Spec) == encode(l.setAfter.Spec)
}

// generation is what a set's controller would do, and the apps that the set would have afterwards, by name.
type generation struct {
	applicationset.Changes
	apps map[string]*argo.Application
}

func (s *search) generate(ctx context.Context, set *argo.ApplicationSet, sources *pipeline.Sources) (generation, error) {
	changes, err := applicationset.Preview(ctx, s.session.Plane, sources, set)
	if err != nil {
		return generation{}, err
	}
	g := generation{Changes: changes, apps: map[string]*argo.Application{}}
	for _, app := range s.session.Plane.Apps.List() {
		if metav1.IsControlledBy(app, set) && app.DeletionTimestamp == nil {
			g.apps[app.Name] = app
		}
	}
	for _, app := range changes.Create {
		g.apps[app.Name] = s.session.asStored(app)
	}
	for _, update := range changes.Update {
		g.apps[update.Next.Name] = s.session.asStored(update.Next)
	}
	for _, app := range changes.Delete {
		delete(g.apps, app.Name)
	}
	return g, nil
}

// visitSet follows the apps of a set, and notes those that the change removes from it.
func (s *search) visitSet(ctx context.Context, l lead) {
	set := l.setAfter
	readsClone := slices.ContainsFunc(repoURLField.FindAllStringSubmatch(encode(set.Spec.Generators), -1), func(match []string) bool { return s.revisions.concerns(match[1]) })
	// An address that is a template may come to anything.
	readsClone = readsClone || strings.Contains(encode(set.Spec.Generators), `"git":`) && strings.Contains(encode(set.Spec.Generators), "{{")
	same := s.base != nil && sameSet(l) && (!readsClone || len(s.revisions.changed) == 0)
	if same && s.whole && s.session.sets.Stored(manifest.NameOf(set)) != nil {
		return
	}
	from := origin{file: l.file, parent: l.parent, set: manifest.NameOf(set).String()}
	fail := func(name string, err error) {
		s.note(&entry{origin: from, app: &argo.Application{ObjectMeta: metav1.ObjectMeta{Namespace: set.Namespace, Name: name}}, err: err})
	}
	after, err := s.generate(ctx, set, s.session.sources)
	if err != nil {
		fail(setKind+" "+set.Name, err)
		return
	}
	var before generation
	if same {
		before = after
	} else if s.base != nil && l.setBefore != nil {
		// If it fails at the base, all its apps are new.
		before, _ = s.generate(ctx, l.setBefore, s.base)
	}
	skipped := map[string]bool{}
	for _, remark := range after.Skip {
		if skipped[remark.App] = true; !slices.Contains(before.Skip, remark) {
			fail(remark.App, errors.New(remark.String()))
		}
	}
	notes := map[string][]string{}
	for _, app := range after.Create {
		notes[app.Name] = []string{"its set would create the Application"}
	}
	for _, update := range after.Update {
		notes[update.Next.Name] = []string{"its set would change the Application's " + strings.Join(update.Fields(), ", ")}
	}
	for _, name := range slices.Sorted(maps.Keys(after.apps)) {
		if from.notes = notes[name]; !skipped[name] {
			s.follow(lead{origin: from, before: before.apps[name], after: after.apps[name]})
		}
	}
	for _, app := range after.Delete {
		if find(before.Delete, app) != nil {
			continue
		}
		from.notes = []string{"its set no longer generates the Application, and would delete it"}
		e := &entry{origin: from, app: app, leaving: true}
		if i := slices.IndexFunc(after.Keep, func(r applicationset.Remark) bool { return r.App == app.Name }); i >= 0 {
			e.held = after.Keep[i].String()
		} else if after.Mass {
			e.held = "its set would delete so many of its apps that this waits for approval"
		}
		s.mu.Lock()
		s.leaving = append(s.leaving, e)
		s.mu.Unlock()
	}
}
