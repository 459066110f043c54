package account

import (
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
)

func newList(client *command.Client) *cobra.Command {
	var output command.Output
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the local accounts that you may see",
		Example: "  moor account list",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			list, err := rpc.ListAccounts.Call(cmd.Context(), client, &rpc.Empty{})
			if err != nil {
				return err
			}
			return output.Print(client.Out, append([]rpc.Account{}, list.Items...), func() error {
				rows, names := [][]string{{"NAME", "ENABLED", "CAPABILITIES"}}, [][]string{}
				for _, a := range list.Items {
					rows, names = append(rows, []string{a.Name, strconv.FormatBool(a.Enabled), strings.Join(a.Capabilities, ", ")}), append(names, []string{a.Name})
				}
				if output.Form == "name" {
					rows = names
				}
				return command.Table(client.Out, rows)
			})
		},
	}
	output.Bind(cmd, "wide", "name")
	return cmd
}
