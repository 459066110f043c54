package repo

import (
	"fmt"
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
)

// view holds the flags of the commands that show repositories.
type view struct {
	output  command.Output
	refresh string
}

func (v *view) bind(cmd *cobra.Command) {
	v.output.Bind(cmd, "wide", "url")
	cmd.Flags().StringVar(&v.refresh, "refresh", "", "with hard, try the connection again")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if v.refresh != "" && v.refresh != "hard" {
			return fmt.Errorf("--refresh can only be hard, not %q", v.refresh)
		}
		return nil
	}
}

func (v *view) print(w io.Writer, value any, items ...*rpc.Repository) error {
	var addresses [][]string
	rows := [][]string{{"TYPE", "NAME", "REPO", "INSECURE", "OCI", "LFS", "CREDS", "STATUS", "MESSAGE", "PROJECT"}}
	for _, r := range items {
		creds := strconv.FormatBool(r.HasLogin)
		if r.InheritedCreds {
			creds = "inherited"
		}
		addresses = append(addresses, []string{r.Repo})
		rows = append(rows, []string{
			r.Type, r.Name, r.Repo, strconv.FormatBool(r.Insecure), strconv.FormatBool(r.EnableOCI), strconv.FormatBool(r.EnableLFS),
			creds, r.ConnectionState.Status, r.ConnectionState.Message, r.Project,
		})
	}
	if v.output.Form == "url" {
		rows = addresses
	}
	return v.output.Print(w, value, func() error { return command.Table(w, rows) })
}

func newList(client *command.Client) *cobra.Command {
	var v view
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the repositories, and whether each can be reached",
		Example: "  moor repo list\n  moor repo list --refresh hard -o json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			list, err := rpc.ListRepositories.Call(cmd.Context(), client, &rpc.RepoQuery{ForceRefresh: v.refresh != ""})
			if err != nil {
				return err
			}
			return v.print(client.Out, list.Items, list.Items...)
		},
	}
	v.bind(cmd)
	return cmd
}
