package cli

import (
	"context"
	"os"
	"time"

	"github.com/moorcd/moor/internal/controller"
	"github.com/moorcd/moor/internal/controller/application"
	"github.com/moorcd/moor/internal/controller/applicationset"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/controller/guarding"
	"github.com/moorcd/moor/internal/controller/notification"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/controller/stack"
	"github.com/moorcd/moor/internal/footprint"
	"github.com/moorcd/moor/internal/service"
)

func (o runOptions) newSources() *pipeline.Sources {
	sources := pipeline.NewSources(o.dataDir, o.pluginDir)
	sources.MemoryLimit = footprint.Limit(os.DirFS("/"))
	if o.fleet.agent {
		// An agent is to be small, and each child costs as much as a hundred apps. A slow render still steps aside for the next.
		sources.Renderer.Children, sources.Renderer.Turn, sources.Renderer.Small = 1, 5*time.Second, true
	}
	return sources
}

// controllers are the parts that act on the view of the control plane, and the relay that brings them webhooks.
type controllers struct {
	apps          *application.Controller
	visitor       *application.Visitor
	sets          *applicationset.Controller
	notifications *notification.Controller
	relay         *controller.Relay
	// leadStacks does nothing in an agent.
	leadStacks func(context.Context)
}

// newControllers connects them, and starts none.
func (o runOptions) newControllers(ctx context.Context, p *process, plane *control.Plane, sources *pipeline.Sources) (*controllers, error) {
	log := p.log
	apps := application.New(plane, sources, log)
	sets := applicationset.New(plane, sources, log)
	guarding.Watch(plane, sets.Sets(), p.memory, log)
	visitor, listeners, leadStacks := apps.Visitor(ctx), controller.Listeners{apps}, func(context.Context) {}
	if !o.fleet.agent {
		stacks := stack.New(plane, apps, visitor, o.runnerImage, log)
		listeners, leadStacks = append(listeners, stacks), stacks.Lead
	}
	relay, err := controller.NewRelay(p.config, o.namespace, log, listeners, sets)
	if err != nil {
		return nil, err
	}
	notifications := notification.New(plane, sources, log)
	notifications.Observe = plane.Metrics.Delivery
	sources.Git.Observe = plane.Metrics.GitRequest
	return &controllers{apps: apps, visitor: visitor, sets: sets, notifications: notifications, relay: relay, leadStacks: leadStacks}, nil
}

// leader returns what runs for as long as this replica holds the Lease.
func (o runOptions) leader(p *process, plane *control.Plane, c *controllers, fleet *fleet, calls *service.API) func(context.Context) {
	signIn := calls.Accounts.Lead
	if o.headless {
		// Nobody can sign in, so no password is made.
		signIn = func(context.Context) {}
	}
	alarm := guarding.Alarm{Plane: plane, Raise: c.notifications.Raise, Log: p.log}
	lead := controller.Unrivalled(p.config, o.namespace, p.log, func(term context.Context) {
		plane.Sentry.Lead(term, func() {
			plane.Lead(term, fleet.witnessed(alarm.Lead, c.apps.Lead, c.sets.Lead, c.leadStacks), signIn, c.notifications.Lead, fleet.leadHub)
		})
	})
	return fleet.checked(o.dataDir, fleet.leading(lead))
}
