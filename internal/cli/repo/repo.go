// Package repo holds the commands on repositories and credential templates.
package repo

import (
	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/words"
)

// Command returns moor repo.
func Command(client *command.Client) *cobra.Command {
	return client.Bind(command.Group("repo", "Manage repositories and their logins", newAdd(client), newGet(client), newList(client), newRemove(client)))
}

// CredsCommand returns moor repocreds.
func CredsCommand(client *command.Client) *cobra.Command {
	return client.Bind(command.Group("repocreds", "Manage logins for all repositories below a URL", newCredsAdd(client), newCredsList(client), newCredsRemove(client)))
}

func urls(client *command.Client) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, _ string) (names []string, _ cobra.ShellCompDirective) {
		if list, err := rpc.ListRepositories.Call(cmd.Context(), client, &rpc.RepoQuery{}); err == nil {
			for _, r := range list.Items {
				names = append(names, words.Plain(r.Repo))
			}
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	}
}
