package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"sync"

	"github.com/spf13/pflag"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"

	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/rpc/client"
	"github.com/moorcd/moor/internal/service"
)

// Client is a command's way to the API: a server, or the service itself under a kubeconfig. It is an rpc.Conn, which
// connects at its first call, so that help needs no login. The errors of its calls carry their exit code and say what to do next.
type Client struct {
	Streams
	// Refresh, if set, gives a user whose token has been refused new ones, by its refresh token.
	Refresh func(ctx context.Context, target Target, user *User) error

	where where
	flags *pflag.FlagSet

	mu      sync.Mutex
	target  Target
	conn    rpc.Conn
	session *service.Session
	vacant  bool
}

// Dial returns a connection to a server.
func (t Target) Dial() (rpc.Conn, error) {
	transport, err := t.Transport()
	if err != nil {
		return nil, err
	}
	return client.New(client.Options{URL: t.Server.URL(), Token: t.Token, Headers: t.Headers, Transport: transport}), nil
}

// Transport carries requests to the server, and to no other.
func (t Target) Transport() (_ *http.Transport, err error) {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	if transport.TLSClientConfig, err = t.Server.TLS(); err != nil {
		return nil, err
	}
	if t.Server.Pod != nil && t.cluster == nil {
		return nil, errors.New("the server is reached by --port-forward, and no kubeconfig leads there")
	} else if t.Server.Pod != nil {
		// The API server vouches for the pod, whose certificate is for no name that this connection has.
		transport.Proxy, transport.TLSClientConfig.InsecureSkipVerify = nil, true
		transport.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) { return t.Server.Pod.dial(ctx, t.cluster) }
	}
	return transport, nil
}

// Local reports whether calls are served in this process, with no server.
func (c *Client) Local() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	target, err := c.Target()
	return err == nil && target.Server.Core
}

// Vacant reports whether calls have gone, with no server, to a namespace where Moor has not run.
func (c *Client) Vacant() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.vacant
}

func (w where) controlNamespace() string {
	return cmp.Or(w.namespace, w.either, os.Getenv("MOOR_NAMESPACE"), "argocd")
}

// Cluster returns the kubeconfig's cluster and the control namespace, for a command that asks no server, whatever the login.
func (c *Client) Cluster() (config *rest.Config, namespace string, err error) {
	for _, name := range []string{"server", "argocd-context"} {
		if c.flagSet().Changed(name) {
			return nil, "", fmt.Errorf("--%s: this command asks no server; name its cluster with --kubeconfig or --kube-context", name)
		}
	}
	if err := c.readEnvironment(); err != nil {
		return nil, "", err
	}
	config, err = ContextConfig(c.where.kubeconfig, c.where.kubeContext)
	return config, c.where.controlNamespace(), err
}

func (c *Client) connect(ctx context.Context) (conn rpc.Conn, target Target, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.conn != nil {
		return c.conn, c.target, nil
	}
	if c.target, err = c.Target(); err != nil {
		return nil, target, err
	}
	if !c.target.Server.Core {
		c.conn, err = c.target.Dial()
		return c.conn, c.target, err
	}
	config, err := ContextConfig(c.where.kubeconfig, c.where.kubeContext)
	if err != nil {
		return nil, target, fmt.Errorf("%w, or a server with --server or 'moor login'", err)
	}
	namespace := c.where.controlNamespace()
	// What a watch cannot do comes back as an error.
	SilenceKlog()
	if c.session, err = service.Open(ctx, service.Options{Config: config, Namespace: namespace, API: true}); err != nil {
		return nil, target, err
	}
	if c.vacant = c.session.Vacant(); c.vacant {
		_, _ = fmt.Fprintf(c.Err, "Namespace %s has no apps and no default project, so Moor has not run there. "+
			"If it runs elsewhere, give --control-namespace or --kube-context\n", namespace)
	}
	c.conn = c.session.Conn(context.WithoutCancel(ctx))
	return c.conn, c.target, nil
}

// Call implements rpc.Conn. An error of receive is returned as it is.
func (c *Client) Call(ctx context.Context, m *rpc.Method, request any, receive func(any) error) error {
	conn, target, err := c.connect(ctx)
	if err != nil {
		return Exit{ExitAPI, err}
	}
	var own error
	var answered bool
	take := func(reply any) error {
		answered, own = true, receive(reply)
		return own
	}
	err = conn.Call(ctx, m, request, take)
	if rpc.CodeOf(err) == rpc.Unauthenticated && own == nil {
		// A stream that has begun is not repeated, but its caller's next try has the new token.
		if conn, renewErr := c.renew(ctx, target); renewErr != nil {
			err = fmt.Errorf("%w; the login could not be renewed: %w", err, renewErr)
		} else if conn != nil && !answered {
			err = conn.Call(ctx, m, request, take)
		} else if conn != nil {
			err = rpc.Errorf(rpc.Unavailable, "the stream ended with its token, which has been renewed")
		}
	}
	if err == nil || own != nil && errors.Is(err, own) {
		return err
	}
	return Exit{ExitAPI, advise(err, target)}
}

// renew returns a connection with a new token, or nil if the login has no way to one.
func (c *Client) renew(ctx context.Context, refused Target) (rpc.Conn, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.Refresh == nil || refused.Context == "" {
		return nil, nil
	}
	if c.target.Token != refused.Token {
		return c.conn, nil
	}
	config, err := c.Config()
	if err != nil {
		return nil, err
	}
	_, user, err := config.Login(refused.Context)
	if err != nil || user.RefreshToken == "" {
		return nil, err
	}
	if err := c.Refresh(ctx, refused, user); err != nil {
		return nil, err
	}
	if err := config.Save(); err != nil {
		return nil, err
	}
	c.target.Token = user.Token
	c.conn, err = c.target.Dial()
	return c.conn, err
}

// advise adds what to do next, where that follows from the code alone.
func advise(err error, target Target) error {
	switch code := rpc.CodeOf(err); {
	case target.Server.Core:
		return err
	case code == rpc.Unauthenticated:
		return fmt.Errorf("%w; sign in with 'moor login %s', or give a token in MOOR_AUTH_TOKEN", err, target.Server.Address)
	case code == rpc.PermissionDenied && err.Error() == "permission denied":
		return fmt.Errorf("%w: either it does not exist, or you may not see it; 'moor account get-user-info' shows who you are", err)
	}
	return AdviseTLS(err)
}

// AdviseTLS adds what to do next to an error of a connection's TLS.
func AdviseTLS(err error) error {
	switch {
	case errors.Is(err, client.ErrUntrusted):
		return fmt.Errorf("%w; name its authority with --server-crt, or skip the check with --insecure", err)
	case errors.Is(err, client.ErrNoTLS):
		return fmt.Errorf("%w; add --plaintext", err)
	case errors.Is(err, client.ErrNeedsTLS):
		return fmt.Errorf("%w; leave out --plaintext, or name the server as https://HOST", err)
	}
	return err
}

// Close ends what calls have started.
func (c *Client) Close() error {
	if c.session == nil {
		return nil
	}
	return c.session.Close()
}

// SilenceKlog drops what Kubernetes' libraries log, in the whole process. It is for a command that reports their failures itself.
func SilenceKlog() { klog.SetSlogLogger(slog.New(slog.DiscardHandler)) }
