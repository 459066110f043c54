package repo

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/rpc"
)

func newRemove(client *command.Client) *cobra.Command {
	var project string
	cmd := &cobra.Command{
		Use:   "rm URL...",
		Short: "Remove repositories",
		Long: `Deletes the Secret of each repository. One that 'repo add' did not make only loses
its label. Apps stay, and so does all that they have deployed.`,
		Example: "  moor repo rm https://git.example.com/team/app.git",
		Args:    cobra.MinimumNArgs(1), ValidArgsFunction: urls(client),
		RunE: func(cmd *cobra.Command, args []string) error {
			for _, address := range args {
				// A login is no part of a repository's identity, and must not get into the path of a request.
				address = manifest.RedactURL(address)
				if _, err := rpc.DeleteRepository.Call(cmd.Context(), client, &rpc.RepoQuery{Repo: address, AppProject: project}); err != nil {
					return err
				}
				_, _ = fmt.Fprintf(client.Out, "Repository '%s' removed\n", address)
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&project, "project", "", "project of the repository, if several have it")
	return cmd
}
