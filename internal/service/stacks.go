package service

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/controller/depend"
	"github.com/moorcd/moor/internal/controller/stack"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan/report"
	"github.com/moorcd/moor/internal/pulumi"
)

// To plan a stack is to run its program on this machine. So only those are planned that the request gives or names.

func namesStack(name string) bool {
	return strings.HasPrefix(name[strings.Index(name, "/")+1:], moor.StackPrefix)
}

// stackEntries returns the stacks of a request, and makes the session see those of files in the place of the cluster's.
func (p *Plan) stackEntries() (entries []*entry, err error) {
	plane, in := p.session.Plane, p.request.Input
	for _, given := range in.Stacks {
		next := given.DeepCopy()
		next.Namespace = cmp.Or(next.Namespace, plane.Namespace)
		if err := p.session.covers(next.Namespace); err != nil {
			return nil, fmt.Errorf("%s: stack %s: %w", in.origins[given], next.Name, err)
		}
		stored := cmp.Or(plane.Stacks.Stored(types.NamespacedName{Namespace: next.Namespace, Name: next.Name}), &moor.Stack{})
		next.UID = cmp.Or(stored.UID, types.UID("assumed/"+depend.KeyOf(next).String()))
		next.DeletionTimestamp, next.Status = stored.DeletionTimestamp, stored.Status
		plane.Stacks.Assume(next)
		entries = append(entries, &entry{origin: origin{file: in.origins[given].File}, app: depend.StandIn(next), stack: next})
	}
	for _, name := range p.request.Names {
		if !namesStack(name) {
			continue
		}
		key := types.NamespacedName{Namespace: plane.Namespace, Name: name}
		if namespace, rest, qualified := strings.Cut(name, "/"); qualified {
			key = types.NamespacedName{Namespace: namespace, Name: rest}
		}
		switch stored := plane.Stacks.Stored(depend.StackAt(key)); {
		case stored == nil:
			return nil, fmt.Errorf("namespace %s has no Stack %q, or you may not list them", key.Namespace, depend.StackAt(key).Name)
		case slices.ContainsFunc(entries, func(e *entry) bool { return manifest.NameOf(e.app) == key }):
			return nil, fmt.Errorf("%s is given twice", name)
		default:
			entries = append(entries, &entry{app: depend.StandIn(stored), stack: stored})
		}
	}
	return entries, nil
}

// enterStacks adds stacks to the plan: with a base, those whose programs differ from it. It notes the others that do.
func (p *Plan) enterStacks(entries []*entry) {
	for _, e := range entries {
		if p.request.Base == "" || p.reaches(e.stack, p.revisions.changed) {
			p.entries[e.id()] = e
		}
	}
	var left []string
	for _, other := range p.session.Plane.Stacks.List() {
		if id := depend.KeyOf(other).String(); p.entries[id] == nil && p.reaches(other, p.revisions.changed) {
			left = append(left, id)
		}
	}
	if slices.Sort(left); len(left) > 0 {
		p.Notes = append(p.Notes, "the change reaches stacks, whose programs are run only when they are named: moor plan "+strings.Join(left, " "))
	}
}

// reaches reports whether any of some paths of the plan's repository is among a stack's files.
func (p *Plan) reaches(s *moor.Stack, paths []string) bool {
	source := s.Spec.Source
	return len(paths) > 0 && p.revisions.replaces(ref{source.RepoURL, source.TargetRevision}) &&
		slices.ContainsFunc(append([]string{source.Path}, source.Include...), func(own string) bool {
			own, _ = pulumi.Clean(own) // One that is not valid is refused when it is planned.
			return own == "." || slices.ContainsFunc(paths, func(path string) bool {
				return path == "." || strings.HasPrefix(path+"/", own+"/") || strings.HasPrefix(own, path+"/")
			})
		})
}

func (p *Plan) planStack(ctx context.Context, e *entry) (err error) {
	options := stack.Options{Env: os.Environ(), Policies: p.request.Policies, Uncommitted: p.reaches(e.stack, p.revisions.uncommitted)}
	if p.request.ToApply {
		options.Person = p.request.User
	}
	if e.update, err = stack.Propose(ctx, p.session.Plane, p.session.apps, e.stack, options); err != nil {
		return err
	}
	context.AfterFunc(p.session.life, e.update.Close)
	e.report = e.update.Report
	e.report.File = e.file
	if r := p.revisions; r.files && r.reads(*e.app.Spec.Source) {
		e.report.Sources[0].WorkTree = true
	}
	if options.Uncommitted {
		e.report.Notes = append(e.report.Notes, "with the uncommitted changes in the working tree")
	}
	if p.request.ToApply && e.stack.Status.ObservedGeneration > 0 {
		e.report.Notes = append(e.report.Notes, "a controller runs this stack, and may undo what its own source does not say")
	}
	return nil
}

func failedStack(e *entry) report.App {
	meta := stack.Meta(e.stack, "")
	meta.File = e.file
	return report.Failed(meta, e.err, nil)
}
