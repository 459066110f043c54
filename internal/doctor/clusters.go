package doctor

import (
	"context"
	"crypto/x509"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"

	"github.com/moorcd/moor/internal/live"
	"github.com/moorcd/moor/internal/live/login"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/settings"
)

func (e *Exam) apiServerName() string { return manifest.RedactURL(e.plane.Config.Host) }

// apiServer tries the cluster that Moor runs against, as the caller.
func (e *Exam) apiServer(ctx context.Context, c Check) []Check {
	way, a, version := tryCluster(ctx, e.plane.Config)
	if c.Hops = way.hops(a.stopped); a.err == nil {
		e.kubernetesVersion = version
		return append([]Check{c.passes("Kubernetes " + version)}, e.expiringServer(way, a.shown)...)
	}
	mend := remedy{"Nothing else in the cluster was checked. Correct the kubeconfig, or choose another of its contexts:", e.kubectlIn("", "config", "get-contexts")}
	if way.proxy != nil && e.plane.Config.Proxy == nil && (a.stopped == ProxyHop || a.stopped == NameHop) {
		mend = way.fromEnvironment()
	}
	return []Check{c.with(Failed, a.err.Error(), mend)}
}

func (e *Exam) namespace(ctx context.Context, c Check) []Check {
	switch err := e.at("/api/v1/namespaces", c.Subject).Do(ctx).Error(); {
	case apierrors.IsNotFound(err):
		return []Check{c.with(Failed, "it does not exist", remedy{
			"If Moor is in another, name that with --namespace. Otherwise:", e.kubectlIn("", "create", "namespace", c.Subject),
		})}
	case err != nil:
		return []Check{e.unread(c, err, Skipped)}
	}
	return []Check{c.passes("")}
}

func (e *Exam) clusterTasks() (tasks []task) {
	if e.secretsErr != nil {
		return []task{newTask("cluster", "(all)", func(_ context.Context, c Check) []Check { return []Check{e.unread(c, e.secretsErr, Failed)} })}
	}
	for _, cluster := range settings.ParseClusters(e.declared()) {
		subject := strings.TrimSpace(manifest.RedactURL(cluster.Server) + " (Secret " + cluster.Secret + ")")
		tasks = append(tasks, newTask("cluster", subject, func(ctx context.Context, c Check) []Check { return e.cluster(ctx, c, cluster) }))
	}
	return tasks
}

var (
	ofClusterKey   = regexp.MustCompile(`^cluster Secret \S+: (server|namespaces): `)
	ofClusterLogin = regexp.MustCompile(`refuses the login|log in with|getting credentials|remote error: tls`)
)

func (e *Exam) cluster(ctx context.Context, c Check, cluster settings.Cluster) []Check {
	config, err := login.Config(cluster, e.plane.Config)
	if err != nil {
		if key := ofClusterKey.FindStringSubmatch(err.Error()); key != nil {
			return []Check{c.with(Failed, err.Error(), e.replace(cluster.Secret, "a valid value", key[1]))}
		}
		return []Check{c.with(Failed, err.Error(), e.reconfigure(cluster.Secret, "that corrected"))}
	}
	// Whoever may write a cluster Secret must not get to run a program on an administrator's machine.
	untried := !e.options.ExecLogins && !cluster.Local() && (cluster.Config.AWS != nil || cluster.Config.Exec != nil)
	if untried {
		config = withoutLogin(config)
	}
	way, a, version := tryCluster(ctx, config)
	c.Hops = way.hops(a.stopped)
	var mend remedy
	switch {
	case untried && (a.err == nil || a.stopped == CredentialsHop):
		c.Hops[len(c.Hops)-1].Status = Skipped
		return []Check{c.with(Skipped, "its login runs a program, or uses the cloud identity of the machine", remedy{
			"To try it, run this where Moor runs:", e.again("--exec-logins"),
		})}
	case a.err == nil:
		return append([]Check{c.passes("Kubernetes " + version)}, e.expiringServer(way, a.shown)...)
	case way.proxy != nil && (a.stopped == ProxyHop || a.stopped == NameHop):
		if mend = e.reconfigure(cluster.Secret, "a proxyUrl that reaches the cluster"); cluster.Config.ProxyURL == "" {
			mend = way.fromEnvironment()
		}
	case a.stopped == TLSHop && outOfDate(a.err):
		mend = way.renew()
	case a.stopped == TLSHop:
		mend = e.reconfigure(cluster.Secret, "the cluster's authority in tlsClientConfig.caData, and a serverName if the certificate lists another")
	case a.stopped == CredentialsHop:
		mend = e.reconfigure(cluster.Secret, "a login that the cluster accepts")
	case a.stopped == SetupHop:
		mend = e.reconfigure(cluster.Secret, "that corrected")
	default:
		mend = e.replace(cluster.Secret, "the right address", "server")
		mend.advice = "If the address is right, start the API server or open the way to it. " + mend.advice
	}
	return []Check{c.with(Failed, a.err.Error(), mend)}
}

func (e *Exam) reconfigure(secret, with string) remedy {
	return e.replace(secret, "the Secret's whole config, in JSON, with "+with+",", "config")
}

// tryCluster names a hop for each failure.
func tryCluster(ctx context.Context, config *rest.Config) (way route, a attempt, version string) {
	address := config.Host
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	way.server = &url.URL{}
	// The request says what is wrong with an address or a proxy.
	if server, err := url.Parse(address); err == nil {
		way.server = &url.URL{Scheme: server.Scheme, Host: server.Host}
		pick := config.Proxy
		if pick == nil {
			pick = http.ProxyFromEnvironment
		}
		way.proxy, _ = pick(&http.Request{URL: way.server})
	}
	a = way.try(ctx, func(ctx context.Context) (err error) {
		version, err = live.Version(ctx, config)
		return err
	}, func(ctx context.Context) ([]*x509.Certificate, error) { return live.Knock(ctx, withoutLogin(config)) })
	if a.err != nil && a.stopped == "" {
		if a.stopped = AnswerHop; ofClusterLogin.MatchString(a.err.Error()) {
			a.stopped = CredentialsHop
		}
	}
	return way, a, version
}

// withoutLogin keeps a client certificate, which is part of the handshake.
func withoutLogin(config *rest.Config) *rest.Config {
	config = rest.CopyConfig(config)
	config.BearerToken, config.BearerTokenFile, config.Username, config.Password = "", "", "", ""
	config.WrapTransport, config.ExecProvider, config.AuthProvider = nil, nil, nil
	return config
}
