// Package generate works out the Applications of an ApplicationSet. All that it reads comes through a World,
// and it writes nothing.
package generate

import (
	"context"
	"fmt"
	"io/fs"
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/template"
	"github.com/moorcd/moor/internal/settings"
	"github.com/moorcd/moor/internal/source/forge"
)

// World is what one set may read. The generators that it is given have their parameters filled in.
type World interface {
	// Commit returns the files of a revision. They must refuse a symbolic link that leads out of the
	// repository, as a source.Tree does. A run asks once for each pair.
	Commit(ctx context.Context, repoURL, revision string) (fs.FS, error)
	// Clusters returns those that Secrets declare.
	Clusters() settings.Clusters
	// PullRequests and Repositories return what passes the generator's labels and filters.
	PullRequests(ctx context.Context, generator *argo.PullRequestGenerator) ([]forge.PullRequest, error)
	Repositories(ctx context.Context, generator *argo.SCMProviderGenerator) ([]forge.Repository, error)
	// Plugin returns the output.parameters of a plugin's answer, as encoding/json decodes them.
	Plugin(ctx context.Context, generator *argo.PluginGenerator) ([]map[string]any, error)
}

// Options are the controller's settings. The zero value has the defaults.
type Options struct {
	// NewGlobbing makes * stop at / in the patterns of Git files.
	NewGlobbing bool
	// HiddenDirectories lets the patterns of Git directories match those whose name starts with a dot.
	HiddenDirectories bool
	// RequeueAfter is the interval of a Git generator that names none. If zero, it is three minutes.
	RequeueAfter time.Duration
}

// Result is what a set stands for at one moment.
type Result struct {
	// Applications are in the order of the generators and their rows, and in the set's namespace. They have no
	// owner yet, and their names, which may repeat, and their projects have not been checked.
	Applications []*argo.Application
	// RequeueAfter is when to run again. It is zero if no generator polls.
	RequeueAfter time.Duration
}

// The reasons of an Error, as a set's conditions spell them.
const (
	ReasonParameters = "ApplicationGenerationFromParamsError"
	ReasonTemplate   = "RenderTemplateParamsError"
)

// Error says why a set has no Applications to go by. It wraps the World's error, if that was the cause.
type Error struct {
	Reason string
	Err    error
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Applications runs the generators of a set, which it does not change, and fills in its template for each row.
// Any failure gives an *Error and no Applications, since a shorter list would delete the rest. RequeueAfter is
// set either way.
func Applications(ctx context.Context, set *argo.ApplicationSet, world World, options Options) (result Result, err error) {
	result.RequeueAfter = options.requeueAfter(set.Spec.Generators)
	// The libraries that merge and patch can panic at odd input, and one set must not stop the others.
	defer func() {
		if cause := recover(); cause != nil {
			err = &Error{ReasonTemplate, fmt.Errorf("the set could not be worked out: %v", cause)}
		}
	}()
	r := &run{ctx: ctx, set: set, world: world, options: options, language: template.Plain(ctx), commits: map[[2]string]*commit{}}
	if set.Spec.GoTemplate {
		if r.language, err = template.Go(ctx, set.Spec.GoTemplateOptions); err != nil {
			return result, &Error{ReasonTemplate, fmt.Errorf("spec.goTemplateOptions: %w", err)}
		}
	}
	var apps []*argo.Application
	for i := range set.Spec.Generators {
		if apps, err = r.appendEntry(apps, fmt.Sprintf("spec.generators[%d]", i), &set.Spec.Generators[i]); err != nil {
			return result, err
		}
	}
	result.Applications = apps
	return result, nil
}

// run is one pass over one set.
type run struct {
	ctx      context.Context
	set      *argo.ApplicationSet
	world    World
	options  Options
	language *template.Language
	commits  map[[2]string]*commit
	used     usage
}

func (r *run) appendEntry(apps []*argo.Application, place string, entry *argo.ApplicationSetGenerator) ([]*argo.Application, error) {
	generators := r.generators(entry, 0)
	if len(generators) == 0 {
		return nil, &Error{ReasonParameters, fmt.Errorf("%s: %w", place, errNoGenerator)}
	}
	for _, g := range generators {
		rows, err := r.selected(place, g, entry.Selector)
		if err != nil {
			return nil, &Error{ReasonParameters, err}
		}
		shape, err := mergeTemplates(g.template, &r.set.Spec.Template)
		if err != nil {
			return nil, &Error{ReasonTemplate, fmt.Errorf("%s.%s.template: %w", place, g.name, err)}
		}
		for i, row := range rows {
			app, err := r.application(shape, row)
			if err == nil {
				err = r.used.application(app)
			}
			if err != nil {
				return nil, &Error{ReasonTemplate, fmt.Errorf("%s.%s: row %d%s: %w", place, g.name, i+1, describe(row), err)}
			}
			// A template can add to its row without limit.
			apps, rows[i] = append(apps, app), nil
		}
	}
	return apps, nil
}
