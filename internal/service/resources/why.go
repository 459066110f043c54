package resources

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/controller/application"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
	"github.com/moorcd/moor/internal/service/resources/why"
)

func (s service) why(ctx context.Context, c *api.Caller, q *rpc.WhyQuery) (*rpc.Why, error) {
	app, err := s.App(ctx, c, api.AppRef{Name: q.Name, Namespace: q.AppNamespace, Project: q.Project}, access.Get)
	var at *elsewhere
	if errors.As(err, &at) {
		return s.whyOnAgent(ctx, c, at, q), ctx.Err()
	} else if err != nil {
		return nil, err
	}
	facts := s.factsOf(c, app)
	if app.Status.Sync.Status != argo.SyncStatusCodeSynced || app.Status.Health.Status != argo.HealthStatusHealthy {
		// The status alone explains much, also when the cluster is away.
		if err := s.gather(ctx, &facts); err != nil {
			facts.Unseen = append(facts.Unseen, err.Error())
		}
	}
	facts.Now = time.Now()
	return new(why.Explain(facts)), ctx.Err()
}

func (s service) factsOf(c *api.Caller, app *argo.Application) why.Facts {
	facts := why.Facts{App: app, Name: s.nameOf(c, app), Pause: s.Plane.Paused(app)}
	if application.Automated(app) {
		facts.Policy = app.Spec.SyncPolicy.Automated
	}
	return facts
}

// whyOnAgent joins the agent's explanation and the hub's. With no answer, the hub's status still explains much.
func (s service) whyOnAgent(ctx context.Context, c *api.Caller, at *elsewhere, q *rpc.WhyQuery) *rpc.Why {
	theirs, err := askAgent(ctx, s, c, at, rpc.GetWhy, q)
	facts := s.factsOf(c, at.app)
	if facts.Now = time.Now(); err != nil {
		facts.Unseen = []string{err.Error()}
		return new(why.Explain(facts))
	}
	return new(why.Join(facts, *theirs))
}

// gather adds what only the cluster can tell.
func (s service) gather(ctx context.Context, facts *why.Facts) error {
	v, err := s.visit(ctx, facts.App, asReported)
	if err != nil {
		return err
	}
	defer v.Close()
	facts.Window, facts.ManualWindow = v.Window(false), v.Window(true)
	if v.Desired != nil {
		facts.Differences = v.differences()
	}
	f := v.roots()
	// Only what is ailing needs its children read.
	f.members = slices.DeleteFunc(f.members, func(m *member) bool {
		if m.Live == nil || !why.Ailing(m.Health.Code) || !m.Managed() && !m.Extra() {
			return true
		}
		ignored, _ := strconv.ParseBool(m.Live.Marks[manifest.IgnoreHealthCheck])
		return ignored
	})
	f.byUID = map[types.UID]*member{}
	for _, m := range f.members {
		f.byUID[m.Live.UID] = m
	}
	ailing := f.members
	if err := f.grow(ctx); err != nil {
		return err
	}
	facts.Unseen = f.notes
	warnings, asked := map[types.UID]*corev1.Event{}, map[string]bool{}
	for _, m := range f.members {
		if asked[m.Namespace] {
			continue
		}
		asked[m.Namespace] = true
		events, err := v.events(ctx, m.Namespace, "type="+corev1.EventTypeWarning)
		if err != nil {
			facts.Unseen = append(facts.Unseen, v.mask.Prose(err.Error()))
		}
		for i := range events {
			warnings[events[i].InvolvedObject.UID] = &events[i]
		}
	}
	facts.Objects = []*why.Object{}
	seen := map[*member]bool{}
	for _, m := range ailing {
		if !seen[m] {
			facts.Objects = append(facts.Objects, patientOf(m, v.mask, warnings, seen))
		}
	}
	return nil
}

func patientOf(of *member, m *mask, warnings map[types.UID]*corev1.Event, seen map[*member]bool) *why.Object {
	seen[of] = true
	o := &why.Object{Key: m.key(of.Key), Health: of.Health.Code}
	if of.withheld != "" {
		return o
	}
	o.Message, o.Created = m.Prose(of.Health.Message), (&unstructured.Unstructured{Object: of.Live.Body()}).GetCreationTimestamp().Time
	if pod := podOf(of); pod != nil {
		o.Trouble = why.TroubleOf(pod)
		o.Trouble.Text = m.Prose(o.Trouble.Text)
	}
	if e := warnings[of.Live.UID]; e != nil {
		o.Warning = &why.Event{Reason: e.Reason, Message: e.Message, At: lastSeen(e)}
	}
	for _, child := range of.children {
		if !seen[child] {
			o.Children = append(o.Children, patientOf(child, m, warnings, seen))
		}
	}
	return o
}
