package repo

import (
	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/rpc"
)

func newGet(client *command.Client) *cobra.Command {
	var (
		v       view
		project string
	)
	cmd := &cobra.Command{
		Use:     "get URL",
		Short:   "Show a repository, and whether it can be reached",
		Example: "  moor repo get https://git.example.com/team/app.git --refresh hard",
		Args:    cobra.ExactArgs(1), ValidArgsFunction: urls(client),
		RunE: func(cmd *cobra.Command, args []string) error {
			query := &rpc.RepoQuery{Repo: manifest.RedactURL(args[0]), AppProject: project, ForceRefresh: v.refresh != ""}
			found, err := rpc.GetRepository.Call(cmd.Context(), client, query)
			if err != nil {
				return err
			}
			return v.print(client.Out, found, found)
		},
	}
	v.bind(cmd)
	cmd.Flags().StringVar(&project, "project", "", "project of the repository, if several have it")
	return cmd
}
