package account

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
)

func newLogout(client *command.Client) *cobra.Command {
	return &cobra.Command{
		Use:   "logout [CONTEXT]",
		Short: "Sign out of a server",
		Long: `Have the server end the session of a context, by default the current one, and forget its tokens.

If the server cannot be told, the tokens are forgotten all the same, and the exit code is 20.`,
		Example: "  moor logout\n  moor logout moor.example.com",
		Args:    cobra.MaximumNArgs(1),
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
			if config, err := client.Config(); err == nil && len(args) == 0 {
				for _, saved := range config.Contexts {
					names = append(names, saved.Name)
				}
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			chosen, _ := cmd.Flags().GetString("argocd-context")
			return logout(cmd.Context(), client, cmp.Or(strings.Join(args, ""), chosen))
		},
	}
}

func logout(ctx context.Context, client *command.Client, name string) error {
	config, err := client.Config()
	if err != nil {
		return err
	}
	if name = cmp.Or(name, config.Current); name == "" {
		return errors.New("there is no login to end")
	}
	server, user, err := config.Login(name)
	if err != nil {
		return err
	}
	var untold error
	if user.Token != "" {
		// The flags may add headers that a proxy wants.
		var flagged command.Target
		if flagged, untold = client.TargetAt(server.URL()); untold == nil {
			flagged.Server, flagged.Token = *server, user.Token
			_, untold = callAt(ctx, flagged, rpc.DeleteSession, &rpc.Empty{})
		}
	}
	user.Token, user.RefreshToken = "", ""
	if err := config.Save(); err != nil {
		return err
	}
	if untold != nil {
		return failure(fmt.Errorf("the token is forgotten, but stays valid until it expires: %w", untold))
	}
	_, err = fmt.Fprintf(client.Out, "Logged out from '%s'\n", name)
	return err
}
