package account

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/auth"
	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/words"
)

type passwordOptions struct {
	which         accountFlag
	current, next string
}

func newUpdatePassword(client *command.Client) *cobra.Command {
	var o passwordOptions
	cmd := &cobra.Command{
		Use:   "update-password",
		Short: "Set the password of a local account",
		Long: `Set a password, which ends all sessions and API tokens of the account.

It asks for what the flags do not give. If the account is your own, your login is renewed.
With --core no current password is needed, so that a lost one can be replaced.`,
		Example: "  moor account update-password\n  moor account update-password --core --account admin",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Context(), client) },
	}
	o.which.bind(cmd, client)
	cmd.Flags().StringVar(&o.current, "current-password", "", "your own password, whoever's you set")
	cmd.Flags().StringVar(&o.next, "new-password", "", "the password to set")
	return cmd
}

func (o passwordOptions) run(ctx context.Context, client *command.Client) error {
	me, err := whoAmI(ctx, client)
	if err != nil {
		return err
	}
	name, err := o.which.resolve(ctx, client)
	if err != nil {
		return err
	}
	if isLocal(me) && o.current == "" {
		if o.current, err = client.AskSecret(fmt.Sprintf("Current password of %s: ", words.Plain(me.Username))); err != nil {
			return err
		}
	}
	if o.next == "" {
		if o.next, err = askTwice(client.Streams, "New password of "+words.Plain(name)); err != nil {
			return err
		}
	}
	if _, err := rpc.UpdatePassword.Call(ctx, client, &rpc.PasswordRequest{Name: name, CurrentPassword: o.current, NewPassword: o.next}); err != nil {
		return err
	}
	_, _ = fmt.Fprintln(client.Out, "Password updated")
	target, err := client.Target()
	if err != nil || target.Context == "" || !isLocal(me) || me.Username != name {
		return err
	}
	return loginOptions{context: target.Context, username: name, password: o.next}.login(ctx, client, target)
}

func askTwice(streams command.Streams, what string) (string, error) {
	first, err := streams.AskSecret(what + ": ")
	if err != nil {
		return "", err
	}
	second, err := streams.AskSecret(what + ", again: ")
	if err == nil && first != second {
		return "", errors.New("the two passwords differ")
	}
	return first, err
}

func newBcrypt(streams command.Streams) *cobra.Command {
	var password string
	cmd := &cobra.Command{
		Use:     "bcrypt",
		Short:   "Print the hash of a password, for argocd-secret",
		Long:    "Print the hash of a password. Without --password it asks for one, or reads a line of its input. It needs no server.",
		Example: "  moor account bcrypt",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) (err error) {
			if password == "" {
				if password, err = streams.AskSecret("Password: "); err != nil {
					return err
				}
			}
			hash, err := auth.Hash(password)
			if err == nil {
				_, err = fmt.Fprintln(streams.Out, hash)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&password, "password", "", "the password")
	return cmd
}
