package command

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service"
)

// Client is a command's way to the API: a server, or the service itself under a kubeconfig. It is an rpc.Conn, which
// connects at its first call, so that help needs no login. The errors of its calls carry their exit code and say what to do next.
type Client struct {
	Streams
	kubeconfig, namespace string

	conn  rpc.Conn
	close func() error
}

// Bind adds the flags that say where the API is to a command and all below it.
func (c *Client) Bind(cmd *cobra.Command) *cobra.Command {
	flags := cmd.PersistentFlags()
	flags.StringVar(&c.kubeconfig, "kubeconfig", "", "work with no server, through this kubeconfig (default: $KUBECONFIG or ~/.kube/config)")
	flags.StringVar(&c.namespace, "control-namespace", "argocd", "control namespace, when there is no server")
	return cmd
}

// Call implements rpc.Conn.
func (c *Client) Call(ctx context.Context, m *rpc.Method, request any, receive func(any) error) error {
	if c.conn == nil {
		config, err := RESTConfig(c.kubeconfig)
		if err != nil {
			return Exit{ExitAPI, err}
		}
		session, err := service.Open(ctx, service.Options{Config: config, Namespace: c.namespace, API: true})
		if err != nil {
			return Exit{ExitAPI, err}
		}
		c.conn, c.close = session.Conn(context.WithoutCancel(ctx)), session.Close
	}
	var own error
	err := c.conn.Call(ctx, m, request, func(reply any) error { own = receive(reply); return own })
	if err == nil || own != nil && errors.Is(err, own) {
		return err
	}
	return Exit{ExitAPI, err}
}

// Close ends what calls have started.
func (c *Client) Close() error {
	if c.close == nil {
		return nil
	}
	return c.close()
}
