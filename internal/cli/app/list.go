package app

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
)

func (g *group) list() *cobra.Command {
	var (
		output        command.Output
		query         rpc.ApplicationQuery
		cluster, path string
	)
	cmd := &cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		Short:   "List the apps that you may see",
		Example: `  moor app list -l team=shop
  moor app list --health Degraded --health Missing -o name`,
		Args:              arguments(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if _, err := labels.Parse(query.Selector); err != nil {
				return fmt.Errorf("--selector: %w", err)
			}
			apps, rows, names := []*argo.Application{}, [][]string{listHeading()}, []string(nil)
			err := g.eachApp(cmd.Context(), query, func(app *argo.Application) {
				to := app.Spec.Destination
				switch {
				case cluster != "" && to.Server != cluster && to.Name != cluster:
				case path != "" && !slices.ContainsFunc(app.Spec.AllSources(), func(s argo.ApplicationSource) bool { return s.Path == path }):
				case output.Form == "wide":
					rows = append(rows, listRow(app))
				case output.Form == "name":
					names = append(names, refOf(app).String())
				default:
					apps = append(apps, typed(app))
				}
			})
			if err != nil {
				return err
			}
			return output.Print(g.Out, apps, func() error {
				if output.Form == "name" {
					return say(g.Out, names...)
				}
				return command.Table(g.Out, rows)
			})
		},
	}
	output.Bind(cmd, "wide", "name")
	flags := cmd.Flags()
	flags.StringVarP(&query.Selector, "selector", "l", "", "only "+selectorUsage)
	flags.StringArrayVarP(&query.Projects, "project", "p", nil, "only the apps of this project; may be repeated")
	flags.StringVarP(&query.Repo, "repo", "r", "", "only the apps with a source at this URL")
	flags.StringVarP(&path, "path", "P", "", "only the apps with a source in this folder")
	flags.StringVarP(&cluster, "cluster", "c", "", "only the apps whose destination has this name or URL")
	flags.StringVar(&query.Search, "search", "", "only the apps with all these words in their name, project, destination or sources")
	flags.StringSliceVar(&query.Sync, "sync", nil, "only the apps with this sync status, such as OutOfSync; may be repeated")
	flags.StringSliceVar(&query.Health, "health", nil, "only the apps with this health, such as Degraded; may be repeated")
	return cmd
}
