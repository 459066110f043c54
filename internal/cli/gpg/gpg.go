// Package gpg holds the commands on the keys that projects may name as signers.
package gpg

import (
	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/words"
)

// Command returns moor gpg.
func Command(client *command.Client) *cobra.Command {
	return client.Bind(command.Group("gpg", "Manage the GPG keys that commits may be signed with",
		newAdd(client), newGet(client), newList(client), newRemove(client)))
}

func ids(client *command.Client) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, _ string) (names []string, _ cobra.ShellCompDirective) {
		if list, err := rpc.ListGPGKeys.Call(cmd.Context(), client, &rpc.GPGKeyQuery{}); err == nil {
			for _, key := range list.Items {
				names = append(names, cobra.CompletionWithDesc(key.KeyID, words.Plain(key.Owner)))
			}
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	}
}
