package service

import (
	"cmp"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/manifest"
)

// intent is all in an app that decides what is written for it.
func intent(app *argo.Application) string {
	if app == nil {
		return ""
	}
	notes := map[string]string{}
	for name, value := range app.Annotations {
		if strings.HasPrefix(name, "moorcd.io/") {
			notes[name] = value
		}
	}
	return encode([]any{app.Spec, notes})
}

func sameIntent(before, after *argo.Application) bool {
	return before == after || intent(before) == intent(after)
}

// asStored returns an app as the cluster would hold it: with the identity and the status of the one that is there.
func (s *Session) asStored(app *argo.Application) *argo.Application {
	if app == nil {
		return nil
	}
	next := *app
	next.Namespace = cmp.Or(app.Namespace, s.Plane.Namespace)
	stored := cmp.Or(s.Plane.Apps.Stored(manifest.NameOf(&next)), &argo.Application{})
	next.UID, next.ResourceVersion = cmp.Or(stored.UID, types.UID("assumed/"+manifest.NameOf(&next).String())), stored.ResourceVersion
	next.CreationTimestamp, next.DeletionTimestamp = stored.CreationTimestamp, stored.DeletionTimestamp
	next.Status, next.Operation = stored.Status, nil
	return &next
}

func (s *Session) setAsStored(set *argo.ApplicationSet) *argo.ApplicationSet {
	if set == nil {
		return nil
	}
	next := *set
	next.Namespace = cmp.Or(set.Namespace, s.Plane.Namespace)
	next.UID = cmp.Or(cmp.Or(s.sets.Stored(manifest.NameOf(&next)), &argo.ApplicationSet{}).UID, types.UID("assumed-set/"+manifest.NameOf(&next).String()))
	return &next
}

// roots returns the apps and sets that a request names or, if it names none, all of the cluster's. Each is its own before.
func (p *Plan) roots() (roots []lead, err error) {
	s, in := p.session, p.request.Input
	for _, given := range in.Apps {
		app := s.asStored(given)
		if err := s.covers(app.Namespace); err != nil {
			return nil, fmt.Errorf("%s: app %s: %w", in.origins[given], app.Name, err)
		}
		roots = append(roots, lead{origin: origin{file: in.origins[given].File}, before: app, after: app})
	}
	for _, given := range in.Sets {
		set := s.setAsStored(given)
		roots = append(roots, lead{origin: origin{file: in.origins[given].File}, setBefore: set, setAfter: set})
	}
	var apps []*argo.Application
	var sets []*argo.ApplicationSet
	for _, name := range slices.DeleteFunc(slices.Clone(p.request.Names), namesStack) {
		app, err := s.App(name)
		if err != nil {
			return nil, err
		}
		if find(in.Apps, app) != nil {
			return nil, fmt.Errorf("app %s is both named and in a file", name)
		}
		apps = append(apps, app)
	}
	for _, key := range p.request.sets {
		if set := s.sets.Stored(key); set != nil {
			sets = append(sets, set)
		}
	}
	if p.request.whole() {
		apps = slices.DeleteFunc(s.Plane.Apps.List(), func(app *argo.Application) bool {
			agent, _ := moor.LocalApp(app)
			return app.DeletionTimestamp != nil || agent != ""
		})
		sets = slices.DeleteFunc(s.sets.List(), func(set *argo.ApplicationSet) bool { return set.DeletionTimestamp != nil })
	}
	for _, app := range apps {
		roots = append(roots, lead{before: app, after: app})
	}
	for _, set := range sets {
		roots = append(roots, lead{setBefore: set, setAfter: set})
	}
	return roots, nil
}

// dateBack gives the roots from files their befores: what the base has in the file or, if the repository has no such file, the cluster's.
func (s *search) dateBack(roots []lead) {
	earlier := map[string]*Input{}
	for i := range roots {
		root := &roots[i]
		if _, known := earlier[root.file]; !known && root.file != "" {
			earlier[root.file] = s.inputAtBase(root.file)
		}
		switch in := earlier[root.file]; {
		case root.file == "":
		case in != nil && root.after != nil:
			root.before = s.session.asStored(find(in.Apps, root.after))
		case in != nil:
			root.setBefore = s.session.setAsStored(find(in.Sets, root.setAfter))
		case root.after != nil:
			root.before = cmp.Or(s.session.Plane.Apps.Stored(manifest.NameOf(root.after)), root.after)
		default:
			root.setBefore = cmp.Or(s.session.sets.Stored(manifest.NameOf(root.setAfter)), root.setAfter)
		}
	}
}

// inputAtBase returns nil for a file that the repository does not have.
func (s *search) inputAtBase(file string) *Input {
	r := s.revisions
	if r.clone == nil || file == StandardInput {
		return nil
	}
	name, err := filepath.Abs(file)
	if err == nil {
		name, err = filepath.EvalSymlinks(name)
	}
	if err == nil {
		name, err = filepath.Rel(r.clone.Root, name)
	}
	if err == nil {
		_, err = fs.Stat(r.tree, filepath.ToSlash(name))
	}
	if err != nil {
		return nil
	}
	// What cannot be read at the base is new.
	in := &Input{}
	data, _ := r.baseTree.ReadFile(filepath.ToSlash(name))
	objects, _ := manifest.Decode(file, data)
	_ = in.Add(objects...)
	return in
}
