package app

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/plan/report"
	"github.com/moorcd/moor/internal/rpc"
)

func (g *group) plan() *cobra.Command {
	var (
		revisions       revisionPick
		output          command.Output
		prune, requests bool
	)
	cmd := &cobra.Command{
		Use:   "plan NAME",
		Short: "Show what a sync of an app would do",
		Long: `Show the steps of a sync, what policies say of them, and the digest that an approval names. It changes nothing.

Unlike moor plan it reads no local file, and through a server it needs no access to the cluster or the repository.
The exit code is 0 for no change, 2 for a change, 3 if the plan is denied and 1 for an error.`,
		Example: `  moor app plan shop --prune
  moor app plan shop --revision my-branch -o markdown`,
	}
	revisions.bind(cmd)
	output.Bind(cmd, "text", "markdown", "mermaid")
	cmd.Flags().BoolVar(&prune, "prune", false, "delete what Git has dropped, or with --prune=false leave it (default: as the app's automatic sync would)")
	cmd.Flags().BoolVar(&requests, "requests", false, "show the method, path and body of each API call")
	return g.onApp(cmd, func(ctx context.Context, name ref, _ []string) error {
		at, err := g.resolve(ctx, name, revisions)
		if err != nil {
			return ownCodes(err)
		}
		query := &rpc.PlanQuery{Name: name.name, AppNamespace: name.namespace, Revision: at.revision, Revisions: at.revisions, SourcePositions: at.positions}
		if cmd.Flags().Changed("prune") {
			query.Prune = &prune
		}
		document, err := rpc.GetPlan.Call(ctx, g.conn, query)
		if err != nil {
			return command.Exit{Code: 1, Err: err}
		}
		switch output.Form {
		case "json":
			err = document.JSON(g.Out)
		case "markdown":
			err = document.Markdown(g.Out)
		case "mermaid":
			err = document.Mermaid(g.Out)
		default:
			err = output.Print(g.Out, document, func() error {
				return document.Text(g.Out, report.TextOptions{Color: colourful(g.Out), Requests: requests})
			})
		}
		return cmp.Or(err, planOutcome(name, document))
	})
}

// resolve reads an app only if flags name revisions, whose meaning depends on its sources.
func (g *group) resolve(ctx context.Context, name ref, revisions revisionPick) (revisionPick, error) {
	if !revisions.given() {
		return revisions, nil
	}
	app, err := g.read(ctx, name, refreshFlags{})
	if err != nil {
		return revisions, err
	}
	return revisions.in(&app.Spec)
}

// planOutcome gives a plan its exit code, and names the cause of an error, since the plan itself may go to a file.
func planOutcome(name ref, d *report.Document) error {
	switch d.Outcome {
	case report.NoChange:
		return nil
	case report.Change:
		return command.Exit{Code: 2}
	case report.Denied:
		return command.Exit{Code: exitRefused, Err: fmt.Errorf("the plan of app %s is denied", name)}
	}
	var cause string
	for _, app := range d.Apps {
		cause = cmp.Or(cause, app.Error)
		for _, step := range app.Steps {
			if step.Fails {
				cause = cmp.Or(cause, step.Key.String()+": "+step.Refusal)
			}
		}
	}
	return fmt.Errorf("app %s: %s", name, cause)
}
