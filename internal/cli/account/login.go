package account

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/auth"
	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/words"
)

type loginOptions struct {
	context, username, password string
	sso                         bool
	browser                     browserOptions
}

func newLogin(c *command.Client) *cobra.Command {
	var o loginOptions
	cmd := &cobra.Command{
		Use:   "login SERVER",
		Short: "Sign in to a server",
		Long: `Sign in with a password, or with --sso through the server's identity provider.

It asks for a username and a password that the flags do not give, saves the token in a file
that only you can read, and makes the server the one that later commands use.`,
		Example: `  moor login moor.example.com
  moor login moor.example.com --sso
  moor login localhost:8080 --insecure --username admin
  moor login --port-forward
  moor login --core`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			target, err := c.TargetAt(strings.Join(args, ""))
			if err != nil {
				return err
			}
			if core, _ := cmd.Flags().GetBool("core"); target.Server.Core && !core {
				return errors.New("name a server, as in 'moor login moor.example.com', or use only the kubeconfig with --core")
			}
			if len(args) == 0 {
				o.context = cmp.Or(o.context, target.Context)
			}
			return o.login(cmd.Context(), c, target)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.context, "name", "", "name of the context to save the login as (default: the server's address)")
	flags.StringVar(&o.username, "username", "", "name of a local account")
	flags.StringVar(&o.password, "password", "", "password of the account")
	flags.BoolVar(&o.sso, "sso", false, "sign in through the identity provider, in a browser")
	o.browser.bind(cmd)
	// Scripts written for argocd pass it. Moor makes no such test.
	flags.Bool("skip-test-tls", false, "")
	flags.Lookup("skip-test-tls").Hidden = true
	return cmd
}

func (o loginOptions) login(ctx context.Context, c *command.Client, target command.Target) error {
	var user command.User
	if !target.Server.Core {
		var err error
		if user, err = o.signIn(ctx, c.Streams, target); err != nil {
			return failure(err)
		}
		// The server may refuse what a provider has granted, such as for its audience.
		target.Token = user.Token
		me, err := callAt(ctx, target, rpc.GetUserInfo, &rpc.Empty{})
		if err == nil && !me.LoggedIn {
			_, err = callAt(ctx, target, rpc.ListAccounts, &rpc.Empty{})
		}
		if err != nil {
			return failure(err)
		}
		_, _ = fmt.Fprintf(c.Out, "'%s' logged in successfully\n", words.Plain(me.Username))
	}
	config, err := c.Config()
	if err != nil {
		return err
	}
	name := cmp.Or(o.context, path.Join(target.Server.Address, target.Server.RootPath))
	config.Put(name, target.Server, user)
	if err := config.Save(); err != nil {
		return err
	}
	_, err = fmt.Fprintf(c.Out, "Context '%s' updated\n", name)
	return err
}

func (o loginOptions) signIn(ctx context.Context, streams command.Streams, target command.Target) (user command.User, err error) {
	// A server that cannot be reached is found out before anyone types a password.
	target.Token = ""
	settings, err := callAt(ctx, target, rpc.GetSettings, &rpc.Empty{})
	switch {
	case err != nil:
		return user, err
	case o.sso:
		return o.browser.signIn(ctx, streams, target, settings)
	case settings.UserLoginsDisabled:
		return user, errors.New("no local account may sign in to this server; use --sso")
	case o.username == "":
		if o.username, err = streams.Ask("Username: "); err != nil {
			return user, err
		}
	}
	if o.password == "" {
		if o.password, err = streams.AskSecret("Password: "); err != nil {
			return user, err
		}
	}
	session, err := callAt(ctx, target, rpc.CreateSession, &rpc.SessionRequest{Username: strings.TrimSpace(o.username), Password: o.password})
	if err != nil {
		return user, err
	}
	return command.User{Token: session.Token}, nil
}

// callAt makes a call with the target's token and no other.
func callAt[Request, Response any](ctx context.Context, target command.Target, m rpc.Unary[Request, Response], request *Request) (*Response, error) {
	conn, err := target.Dial()
	if err != nil {
		return nil, err
	}
	return m.Call(ctx, conn, request)
}

// failure gives an error of callAt its exit code, and says what to do next.
func failure(err error) error {
	return command.Exit{Code: command.ExitAPI, Err: command.AdviseTLS(err)}
}

func newRelogin(c *command.Client) *cobra.Command {
	var o loginOptions
	cmd := &cobra.Command{
		Use:     "relogin",
		Short:   "Sign in again, as the same user and in the same way",
		Example: "  moor relogin",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			target, err := c.Target()
			if err != nil {
				return err
			}
			claims, err := auth.Peek(target.Token)
			if err != nil || target.Context == "" {
				return errors.New("there is no login to renew; run 'moor login SERVER'")
			}
			subject, _ := claims["sub"].(string)
			o.username, _, _ = strings.Cut(subject, ":")
			o.context, o.sso = target.Context, claims["iss"] != auth.Issuer
			return o.login(cmd.Context(), c, target)
		},
	}
	cmd.Flags().StringVar(&o.password, "password", "", "password of the account")
	o.browser.bind(cmd)
	return cmd
}
