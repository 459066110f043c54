// Package account holds the commands of sign-in: login, logout, relogin, account and dex.
package account

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/auth"
	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
)

// Commands returns the package's commands, and lets the client renew a login with a provider.
func Commands(client *command.Client) []*cobra.Command {
	client.Refresh = refresh
	return []*cobra.Command{
		client.Bind(newLogin(client)),
		client.Bind(newLogout(client)),
		client.Bind(newRelogin(client)),
		client.Bind(command.Group("account", "Manage local accounts, their passwords and their tokens",
			newList(client), newGet(client), newUserInfo(client), newCanI(client),
			newGenerateToken(client), newDeleteToken(client), newUpdatePassword(client), newBcrypt(client.Streams),
		)),
		command.Group("dex", "Set up Dex", newDexConfig(client.Streams)),
	}
}

// accountFlag is the value of --account.
type accountFlag struct{ name string }

func (a *accountFlag) bind(cmd *cobra.Command, client *command.Client) {
	cmd.Flags().StringVarP(&a.name, "account", "a", "", "local account (default: your own)")
	// It fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("account", func(cmd *cobra.Command, _ []string, _ string) (names []string, _ cobra.ShellCompDirective) {
		if list, err := rpc.ListAccounts.Call(cmd.Context(), client, &rpc.Empty{}); err == nil {
			for _, account := range list.Items {
				names = append(names, account.Name)
			}
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	})
}

// resolve returns the account that was named, or else the caller's.
func (a *accountFlag) resolve(ctx context.Context, client *command.Client) (string, error) {
	if a.name != "" {
		return a.name, nil
	}
	me, err := whoAmI(ctx, client)
	if err != nil {
		return "", err
	}
	if !isLocal(me) {
		return "", errors.New("you are not signed in as a local account; name one with --account")
	}
	return me.Username, nil
}

func isLocal(user *rpc.UserInfo) bool {
	return auth.Identity{Subject: user.Username, Issuer: user.Issuer}.Account() != ""
}

// whoAmI fails for a token that is refused. The method itself is public, and would say neither why nor have the login renewed.
func whoAmI(ctx context.Context, client *command.Client) (*rpc.UserInfo, error) {
	me, err := rpc.GetUserInfo.Call(ctx, client, &rpc.Empty{})
	if err != nil || me.LoggedIn {
		return me, err
	}
	if _, err := rpc.ListAccounts.Call(ctx, client, &rpc.Empty{}); err != nil {
		return me, err
	}
	return rpc.GetUserInfo.Call(ctx, client, &rpc.Empty{})
}
