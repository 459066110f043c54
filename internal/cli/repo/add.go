package repo

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/words"
)

func newAdd(client *command.Client) *cobra.Command {
	var l login
	cmd := &cobra.Command{
		Use:   "add URL",
		Short: "Add a repository",
		Long: `Tries a repository with the given login, or else with that of a credential
template, and stores it as a Secret in the control namespace.`,
		Example: `  moor repo add https://git.example.com/team/app.git --username ci < token.txt
  moor repo add git@example.com:team/app.git --ssh-private-key-path ~/.ssh/deploy
  moor repo add https://charts.example.com --type helm --name charts
  moor repo add registry.example.com/charts --type helm --name charts --enable-oci`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if l.Type == "helm" && l.Name == "" {
				return errors.New("a repository of type helm needs a --name")
			}
			if err := l.complete(client.Streams, args[0]); err != nil {
				return err
			}
			added, err := rpc.CreateRepository.Call(cmd.Context(), client, &rpc.RepoCreateRequest{Repo: &l.Repository, Upsert: l.upsert, Validate: true})
			if err != nil {
				return err
			}
			_, err = fmt.Fprintf(client.Out, "Repository '%s' added\n", words.Plain(added.Repo))
			return err
		},
	}
	l.bind(cmd)
	f := cmd.Flags()
	f.StringVar(&l.Name, "name", "", "name by which a Chart.yaml can refer to it")
	f.StringVar(&l.Project, "project", "", "the only project that may use the login")
	f.StringVar(&l.Proxy, "proxy", "", "proxy for this repository")
	f.StringVar(&l.NoProxy, "no-proxy", "", "hosts that are reached without that proxy")
	f.BoolVar(&l.Insecure, "insecure-skip-server-verification", false, "accept any certificate and any SSH host key")
	f.BoolVar(&l.InsecureIgnoreHostKey, "insecure-ignore-host-key", false, "accept any SSH host key")
	f.BoolVar(&l.EnableLFS, "enable-lfs", false, onlyStored)
	f.Int64Var(&l.Depth, "depth", 0, onlyStored)
	f.BoolVar(&l.WebhookManifestCacheWarmDisabled, "webhook-manifest-cache-warm-disabled", false, onlyStored)
	return cmd
}
