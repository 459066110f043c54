package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/moorcd/moor/internal/auth"
	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/controller"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/fleet/checkup"
	"github.com/moorcd/moor/internal/footprint"
	"github.com/moorcd/moor/internal/guard"
	"github.com/moorcd/moor/internal/permission"
	"github.com/moorcd/moor/internal/render/plugin"
	"github.com/moorcd/moor/internal/server"
	"github.com/moorcd/moor/internal/service"
	"github.com/moorcd/moor/internal/service/api"
	"github.com/moorcd/moor/web"
)

type runOptions struct {
	kubeconfig, namespace, listen, dataDir string
	certFile, keyFile                      string
	plaintext, headless                    bool
	dexServer                              string
	pluginDir, runnerImage                 string
	monitoring                             monitoring
	fleet                                  fleetOptions
}

func newRunCommand(streams Streams) *cobra.Command {
	var o runOptions
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Run the controllers",
		Long: `Run the Application and ApplicationSet controllers against one cluster, until interrupted.

It watches the Applications of the control namespace, waits for the Lease, creates
the default project if there is none, and then keeps each app equal to Git. One port
serves the API, webhooks and /healthz, with TLS unless --plaintext is given.`,
		Example: "  moor run --kubeconfig ~/.kube/config --plaintext",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Context(), streams) },
	}
	flags := cmd.Flags()
	flags.StringVar(&o.kubeconfig, "kubeconfig", "", "kubeconfig of the cluster (default: $KUBECONFIG, ~/.kube/config, or the pod's own)")
	flags.StringVarP(&o.namespace, "namespace", "n", "argocd", "control namespace, which holds the Applications and settings")
	flags.StringVar(&o.listen, "listen", "127.0.0.1:8080", "address to serve on")
	flags.BoolVar(&o.plaintext, "plaintext", false, "serve HTTP, not HTTPS")
	flags.BoolVar(&o.headless, "headless", false, "serve only /healthz and /readyz, over HTTP: no API, sign-in or webhooks")
	flags.StringVar(&o.certFile, "tls-cert", "", "serving certificate, in PEM (default: that of the Secret argocd-server-tls or argocd-secret, else a self-signed one)")
	flags.StringVar(&o.keyFile, "tls-key", "", "private key of --tls-cert")
	flags.StringVar(&o.dataDir, "data-dir", "", "folder for caches and the witness that proves a restore of etcd; losing it loses no data (default: moor/data in the user's cache folder)")
	flags.StringVar(&o.pluginDir, "plugin-dir", cmp.Or(os.Getenv("ARGOCD_PLUGINSOCKFILEPATH"), plugin.DefaultSocketDir), "folder of the plugins' sockets")
	flags.StringVar(&o.runnerImage, "runner-image", os.Getenv("MOOR_RUNNER_IMAGE"), "image of Moor from which the Jobs of Stacks copy their runner (default: $MOOR_RUNNER_IMAGE; with none, their own images must have moor)")
	flags.Func("dex-server", "`address` of Dex, as HOST:PORT or a URL (default: server.dex.server in argocd-cmd-params-cm)", func(text string) (err error) {
		o.dexServer, err = auth.DexAddress(text)
		return err
	})
	o.monitoring.bind(flags)
	o.fleet.bind(flags)
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	cmd.MarkFlagsMutuallyExclusive("plaintext", "tls-cert")
	cmd.MarkFlagsMutuallyExclusive("headless", "tls-cert")
	return cmd
}

func (o runOptions) run(ctx context.Context, streams Streams) error {
	log, err := o.monitoring.logger(streams.Err)
	if err = cmp.Or(err, o.fleet.check()); err != nil {
		return err
	}
	config, err := command.RESTConfig(o.kubeconfig)
	if err != nil {
		return err
	}
	config.Wrap(permission.Advising)
	o.plaintext = o.plaintext || o.headless
	if o.dataDir == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return fmt.Errorf("%w; name a folder with --data-dir", err)
		}
		o.dataDir = dataDirIn(cache)
	}
	identity, release, err := controller.Claim(o.dataDir)
	if err != nil {
		return err
	}
	defer func() { _ = release() }()
	p := &process{config: config, identity: identity, log: log, memory: guard.NewMemory(identity, guard.NewFile(o.dataDir, config.Host, o.namespace))}
	defer p.close()
	if o.fleet.agent {
		p.traffic = &checkup.Traffic{Namespace: o.namespace}
		config.Wrap(p.traffic.Transport)
		if err := footprint.ShedProgram(); err != nil {
			log.Debug("cannot return the unused parts of the program to the kernel", "error", err)
		}
	}
	for {
		if err := o.serve(ctx, p); !errors.Is(err, guard.ErrRebuild) {
			return err
		}
		log.Warn("etcd has been restored; dropping all watches and caches")
	}
}

// serve runs all parts until ctx ends or one fails. It leaves nothing in memory that rests on a watch or a resourceVersion.
func (o runOptions) serve(ctx context.Context, p *process) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	config, identity, log := p.config, p.identity, p.log
	sources := o.newSources()
	defer sources.Close()
	plane, err := control.New(config, o.namespace, log)
	if err != nil {
		return err
	}
	if p.socket == nil {
		if err := plane.Check(ctx); err != nil {
			return err
		}
	}
	c, err := o.newControllers(ctx, p, plane, sources)
	if err != nil {
		return err
	}
	stopMetrics, err := o.monitoring.start(ctx, plane, c.apps, c.sets, log)
	if err != nil {
		return err
	}
	defer stopMetrics()
	fleet := o.fleet.newFleet(p, plane, sources, c.apps)
	calls := service.NewAPI(fleet.carryCalls(&api.Env{Plane: plane, Sources: sources, Visitor: c.visitor, Sets: c.sets.Sets(), Log: log}))
	calls.Accounts.DexAddress = o.dexServer
	var certificates *server.Certificates
	if !o.plaintext {
		certificates = &server.Certificates{CertFile: o.certFile, KeyFile: o.keyFile, Secret: plane.Secret, Log: log}
		if err := certificates.Check(); err != nil {
			return err
		}
	}
	watchCredentials(plane, sources, c.apps, certificates, log)
	listener, err := p.listen(ctx, o.listen)
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	fleet.listensOn(listener.Addr().(*net.TCPAddr), o.plaintext)
	log.Info("serving", "address", listener.Addr().String(), "tls", !o.plaintext, "namespace", o.namespace)
	handler := &server.Server{
		API: calls, Link: fleet.server, Observe: plane.Metrics.Call, Refresher: c.relay, Sets: c.relay.Reviews(), WebhookSecret: plane.WebhookSecret, WebhookBytes: plane.WebhookBytes,
		Ready: plane.Ready, Arrived: fleet.arrived, Settings: plane.Settings, Apps: plane.Apps.List, Namespace: o.namespace, Log: log, Headless: o.headless,
		Sites: calls.Accounts.Sites,
	}
	if !o.fleet.agent {
		handler.UI = web.Files()
	}

	lead := o.leader(p, plane, c, fleet, calls)
	// A standby needs a child for its first diff, and as soon as it takes over.
	sources.Renderer.Warm()
	// All parts stop side by side, so that no open call delays the release of the Lease.
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { footprint.Keep(ctx, sources.MemoryLimit, o.fleet.agent); return nil })
	group.Go(func() error {
		return plane.Sentry.Run(ctx, func() { group.Go(func() error { plane.Run(ctx); return nil }) })
	})
	group.Go(func() error { c.relay.Run(ctx); return nil })
	group.Go(func() error { fleet.arrive(ctx); return nil })
	group.Go(func() error {
		return controller.Lead(ctx, config, o.namespace, identity, &fleet.board, log, c.relay.Leading(lead))
	})
	group.Go(func() error { return handler.Serve(ctx, listener, certificates) })
	return group.Wait()
}
