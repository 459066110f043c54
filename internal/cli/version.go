package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/version"
	"github.com/moorcd/moor/internal/words"
)

func newVersionCommand(client *command.Client) *cobra.Command {
	var output command.Output
	var onlyClient bool
	cmd := &cobra.Command{
		Use:     "version",
		Short:   "Print the version of this program and, if there is one, of the server",
		Example: "  moor version\n  moor version --client -o json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			versions := map[string]*rpc.VersionMessage{"client": {MoorVersion: version.Moor()}}
			var failure error
			if !onlyClient && !client.Local() {
				if reply, err := rpc.GetVersion.Call(cmd.Context(), client, &rpc.Empty{}); err != nil {
					failure = err
				} else {
					versions["server"] = reply
				}
			}
			err := output.Print(client.Out, versions, func() error {
				text := "moor: " + version.Moor() + "\n"
				if server := versions["server"]; server != nil {
					text += fmt.Sprintf("server: %s\n", words.Plain(cmp.Or(server.MoorVersion, "Argo CD "+server.Version)))
				}
				_, err := fmt.Fprint(client.Out, text)
				return err
			})
			return cmp.Or(failure, err)
		},
	}
	output.Bind(cmd, "wide", "short")
	cmd.Flags().BoolVar(&onlyClient, "client", false, "do not ask a server")
	cmd.Flags().Bool("short", false, "accepted for scripts written for argocd; the output is short anyway")
	return client.Bind(cmd)
}
