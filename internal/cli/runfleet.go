package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"strconv"
	"sync"

	"github.com/spf13/pflag"

	"github.com/moorcd/moor/internal/controller"
	"github.com/moorcd/moor/internal/controller/application"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/fleet/agent"
	"github.com/moorcd/moor/internal/fleet/checkup"
	"github.com/moorcd/moor/internal/fleet/enrol"
	"github.com/moorcd/moor/internal/fleet/hub"
	"github.com/moorcd/moor/internal/fleet/upgrade"
	"github.com/moorcd/moor/internal/fleet/witness"
	"github.com/moorcd/moor/internal/link"
)

// fleetOptions holds the flags of moor run that give it a place in a fleet.
type fleetOptions struct {
	agent, attach bool
	advertise     string
}

func (o *fleetOptions) bind(flags *pflag.FlagSet) {
	flags.BoolVar(&o.agent, "agent", false, "also take apps from the hub that the token in the Secret moor-agent names")
	flags.BoolVar(&o.attach, "attach", false, "with --agent, leave all syncing to the Argo CD in the namespace")
	flags.Func("advertise", "`URL` at which other replicas pass agents' requests to this one (default: $POD_IP or else the host of --listen, with its port)", func(text string) (err error) {
		o.advertise, err = link.HubURL(text)
		return err
	})
}

func (o *fleetOptions) check() error {
	if o.attach && !o.agent {
		return errors.New("--attach needs --agent")
	}
	return nil
}

// fleet has the parts of moor run that make it a hub, which every Moor can be, and an agent.
type fleet struct {
	fleetOptions
	process *process
	plane   *control.Plane
	sources *pipeline.Sources
	apps    *application.Controller
	log     *slog.Logger

	board    controller.Board
	registry *enrol.Registry
	server   *link.Server
	// client is nil unless this is an agent.
	client *link.Client
	checks checkup.List
	// upgrades is nil unless this is an agent.
	upgrades *upgrade.Agent
	// hubWitness and agentWitness are the two sides, of which the second is nil unless this is an agent.
	hubWitness   *witness.Hub
	agentWitness *witness.Agent
	// hubParts lead beside the controllers. agentParts lead for all of a term, also while Argo CD runs in the namespace.
	hubParts, agentParts []func(term context.Context)
}

// newFleet must be called before the plane runs.
func (o fleetOptions) newFleet(p *process, plane *control.Plane, sources *pipeline.Sources, apps *application.Controller) *fleet {
	f := &fleet{fleetOptions: o, process: p, plane: plane, sources: sources, apps: apps, log: p.log}
	f.buildHub()
	if o.agent {
		f.buildAgent()
	}
	return f
}

func (f *fleet) buildHub() {
	f.registry = enrol.NewRegistry(f.plane, &f.board, f.process.identity, f.log)
	f.server = f.registry.Server
	f.hubParts = append(f.hubParts, f.registry.Lead)
	f.hubParts = append(f.hubParts, upgrade.NewHub(f.plane, f.server, f.log).Lead)
	f.hubWitness = witness.NewHub(f.plane, f.server)
	f.hubParts = append(f.hubParts, hub.New(f.plane, f.apps, f.server, f.hubWitness, f.log).Lead)
}

func (f *fleet) buildAgent() {
	f.client = enrol.NewClient(f.plane, &f.process.keys, f.log)
	f.agentParts = append(f.agentParts, f.client.Run)
	f.upgrades = upgrade.NewAgent(f.plane, f.client, &f.checks, os.Getenv("MOOR_DEPLOYMENT"), f.log)
	f.agentParts = append(f.agentParts, f.upgrades.Lead)
	f.agentWitness = witness.NewAgent(f.plane, f.client, &f.checks, f.log)
	f.agentParts, f.hubParts = append(f.agentParts, f.agentWitness.Lead), append(f.hubParts, f.agentWitness.Keep)
	f.agentParts = append(f.agentParts, agent.New(agent.Options{
		Plane: f.plane, Client: f.client, Witness: f.agentWitness, Checks: &f.checks, Attached: f.attach, Log: f.log,
	}).Lead)
}

// arrive returns once this replica may replace an older pod. Until then, arrived says why not.
func (f *fleet) arrive(ctx context.Context) {
	if f.agent {
		f.upgrades.Run(ctx)
	}
}

func (f *fleet) arrived() error {
	if f.agent {
		return f.upgrades.Ready()
	}
	return nil
}

// listensOn settles the address that this replica advertises.
func (f *fleet) listensOn(listener *net.TCPAddr, plaintext bool) {
	scheme, host := "https", listener.IP.String()
	if plaintext {
		scheme = "http"
	}
	if listener.IP.IsUnspecified() {
		// A name that nobody has is the worst that can come of an error.
		name, _ := os.Hostname()
		host = cmp.Or(os.Getenv("POD_IP"), name)
	}
	f.registry.Address = cmp.Or(f.advertise, fmt.Sprintf("%s://%s", scheme, net.JoinHostPort(host, strconv.Itoa(listener.Port))))
}

func (f *fleet) leadHub(term context.Context) { sideBySide(term, f.hubParts...) }

// witnessed has parts lead once a Moor that has no witness has had one from its hub or its agents, or has waited long enough.
func (f *fleet) witnessed(parts ...func(context.Context)) func(context.Context) {
	awaited := func() bool { return f.agent && f.agentWitness.Awaits() || f.hubWitness.Awaits() }
	return func(term context.Context) {
		if f.plane.Sentry.AwaitTestimony(term, witness.Patience, awaited) {
			sideBySide(term, parts...)
		}
	}
}

// leading returns what a term runs, given what syncs apps. An attached agent never does that.
func (f *fleet) leading(syncing func(context.Context)) func(context.Context) {
	agent := func(term context.Context) {
		if f.plane.Await(term) == nil {
			sideBySide(term, f.agentParts...)
		}
	}
	switch {
	case f.attach:
		return agent
	case f.agent:
		return func(term context.Context) { sideBySide(term, agent, syncing) }
	}
	return syncing
}

func sideBySide(ctx context.Context, parts ...func(context.Context)) {
	var group sync.WaitGroup
	for _, part := range parts {
		group.Go(func() { part(ctx) })
	}
	group.Wait()
}
