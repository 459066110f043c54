package application

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
	"github.com/moorcd/moor/internal/words"
)

// Visitor sees apps as the controller does. It never writes an Application. Visit is for calls of the API. Look is
// for a command: it asks each repository for its refs once, so that all apps are seen at the same commits, and keeps
// all that it learns. Different apps may be looked at side by side.
type Visitor struct {
	c *Controller
	// host is the controller of the same process. It is nil in a command.
	host  *Controller
	seats seats
	// woken has a value when an app, or an object of one, has changed. Only a command's visitor has it.
	woken chan struct{}
}

// Visitor returns the visitor of a process that runs the controller, whether it leads or not. It starts nothing.
func (c *Controller) Visitor(life context.Context) *Visitor {
	v := &Visitor{c: c.shadow(), host: c}
	v.c.destinations = newDestinations(v.c)
	v.c.destinations.begin(life)
	return v
}

// NewVisitor returns the visitor of a command. It must be called before the plane runs. Its watches last until life ends.
func NewVisitor(life context.Context, plane *control.Plane, sources *pipeline.Sources) *Visitor {
	v := &Visitor{c: New(plane, sources, slog.New(slog.DiscardHandler)), woken: make(chan struct{}, 1)}
	v.c.destinations.begin(life)
	go func() {
		for turn := v.c.queue.Take(life); turn != nil; turn = v.c.queue.Take(life) {
			turn.Done()
			select {
			case v.woken <- struct{}{}:
			default:
			}
		}
	}()
	return v
}

// await returns when something has changed, or after a delay.
func (v *Visitor) await(ctx context.Context, delay time.Duration) error {
	select {
	case <-v.woken:
	case <-time.After(cmp.Or(delay, 2*time.Second)):
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}

func (v *Visitor) newRun(ctx context.Context, app *argo.Application) (*run, error) {
	r := v.c.newRun(ctx, v.c.stateOf(manifest.NameOf(app)), app)
	if r.pass == nil {
		return nil, r.invalid
	}
	r.pass.Wait, r.pass.FetchedSince, r.pass.CatalogSince = nil, time.Time{}, time.Time{}
	return r, nil
}

// Render returns what some sources make of an app, which need not be stored. It watches nothing.
// Beside a controller it sees the present commits, and keeps nothing.
func (v *Visitor) Render(ctx context.Context, app *argo.Application, sources *pipeline.Sources) (*pipeline.Desired, error) {
	if v.host != nil {
		return v.renderOnce(ctx, app, sources)
	}
	r, err := v.newRun(ctx, app)
	if err != nil {
		return nil, err
	}
	v.c.destinations.use(r.pass.Instance, r.pass.Destination)
	r.pass.Sources = sources
	// With revisions, though none, the result is not kept as the app's latest.
	return r.pass.Desired(ctx, pipeline.Ask{Revisions: []string{}})
}

// DeploysHome reports whether an app's destination is the cluster of the control plane.
func (v *Visitor) DeploysHome(app *argo.Application) bool {
	cluster, err := v.c.plane.Current().Clusters.Find(app.Spec.Destination.Server, app.Spec.Destination.Name, projectName(app))
	return err == nil && cluster.Local()
}

// Needs returns the apps that one waits for, directly or not, each after those that it needs itself.
func (v *Visitor) Needs(app *argo.Application) ([]types.NamespacedName, error) {
	return v.c.graph().needs(manifest.NameOf(app))
}

// DependsOn returns the apps that one names as its dependencies.
func DependsOn(app *argo.Application) (names []string) {
	keys, _ := dependenciesOf(app)
	for _, key := range keys {
		names = append(names, key.String())
	}
	return names
}

// LookOptions say how much of a look may be taken from statuses.
type LookOptions struct {
	// TrustStatus takes the kinds of the app's objects from its status, if it has one, and spares a list of all kinds.
	TrustStatus bool
	// Settled, if set, says of another app that it need not be rendered to learn that it takes nothing over from this one.
	Settled func(*argo.Application) bool
	// LiveOnly renders nothing, and sees only what the app tracks.
	LiveOnly bool
	// CatalogSince is how fresh the knowledge of the cluster's kinds must be.
	CatalogSince time.Time
}

// Look is an app rendered and compared with its cluster.
type Look struct {
	// Pass follows all that the app renders or tracks.
	Pass *pipeline.Pass
	// Desired is nil with LiveOnly.
	Desired *pipeline.Desired
	Items   []*plan.Item
	// Fault is why the app could not be rendered, in a visit that goes on without that.
	Fault error
	// Notes are what the app's conditions would warn of, and what could not be seen.
	Notes []string

	v *Visitor
	r *run
	// seat is set in a look that Visit has made.
	seat *seat
}

// Look renders an app and compares it. The plane must show that very app, stored or assumed.
func (v *Visitor) Look(ctx context.Context, app *argo.Application, options LookOptions) (*Look, error) {
	r, err := v.newRun(ctx, app)
	if err != nil {
		return nil, err
	}
	l := &Look{Pass: r.pass, v: v, r: r}
	r.pass.CatalogSince = options.CatalogSince
	if options.Settled != nil {
		r.pass.Peers = fewerPeers{peers{v.c}, r, options.Settled}
	}
	r.attach()
	r.st.setSweepSince(time.Time{})
	if !options.TrustStatus || app.Status.ReconciledAt == nil {
		if err := l.sweep(time.Time{}); err != nil {
			return nil, r.explain(err)
		}
	}
	if options.LiveOnly {
		r.compare()
	} else {
		r.look(false)
	}
	if r.view.err != nil {
		return nil, r.view.err
	}
	l.takeView()
	return l, nil
}

func (l *Look) takeView() {
	if l.Desired, l.Items = l.r.view.desired, l.r.view.items; l.Desired != nil {
		for _, warning := range slices.Concat(ignoredFields(l.Pass.Subject), l.Desired.Warnings) {
			l.Notes = append(l.Notes, warning.Message)
		}
	}
}

func (l *Look) sweep(since time.Time) error {
	sweep, err := l.Pass.Sweep(l.r.ctx, since)
	if err != nil {
		return fmt.Errorf("look for the app's objects: %w", err)
	}
	l.r.st.swept = sweep.Kinds(l.Pass.Instance)
	var unread []string
	for _, resource := range sweep.Unread {
		unread = append(unread, resource.Kind)
	}
	if slices.Sort(unread); len(unread) > 0 {
		l.Notes = append(l.Notes, fmt.Sprintf("%d kinds could not be listed, so objects of theirs that Git has dropped may be missing here: %s",
			len(unread), words.Shorten(strings.Join(unread, ", "), 200)))
	}
	return nil
}

// Closed says why a person may not write for the app now, or "": it is paused, or a sync window forbids it.
// The pause is read afresh, since it may be younger than the watch.
func (l *Look) Closed(ctx context.Context) string {
	state, err := l.r.c.plane.ReadState(ctx, l.r.stored)
	if err != nil {
		return "it may be paused: " + err.Error()
	}
	return cmp.Or(l.r.pausedBy(state.Pause), l.r.closed(true, time.Time{}))
}

// Window says why a sync window forbids an automatic sync or, with manual, a person's, or "".
func (l *Look) Window(manual bool) string {
	return l.r.windows().Closed(time.Now(), time.Time{}, manual)
}

// AwaitHealth returns when the app is healthy. tell is given what it waits for.
func (l *Look) AwaitHealth(ctx context.Context, tell func(string)) error {
	for l.r.ctx = ctx; ; {
		if l.r.compare(); l.r.view.err != nil {
			return cmp.Or(context.Cause(ctx), l.r.view.err)
		}
		health := appHealth(l.r.view.items, l.r.self())
		if health == argo.HealthStatusHealthy {
			return nil
		}
		tell(fmt.Sprintf("waiting for app %s, which is %s", l.r.app.Name, health))
		if err := l.v.await(ctx, 0); err != nil {
			return err
		}
	}
}

// fewerPeers leaves out the settled apps, but for those whose status lists something that the run's app has.
type fewerPeers struct {
	peers
	r       *run
	settled func(*argo.Application) bool
}

// Others implements pipeline.Peers.
func (p fewerPeers) Others(s *pipeline.Subject, written []*manifest.Live) []*pipeline.Subject {
	others := p.peers.Others(s, written)
	if p.r.view.items == nil {
		return others
	}
	own := map[manifest.Key]bool{}
	for _, item := range p.r.view.items {
		own[item.Key] = true
	}
	return slices.DeleteFunc(others, func(other *pipeline.Subject) bool {
		return p.settled(other.App) && !slices.ContainsFunc(other.App.Status.Resources, func(r argo.ResourceStatus) bool { return own[manifest.KeyOfResource(&r)] })
	})
}
