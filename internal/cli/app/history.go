package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
)

func (g *group) history() *cobra.Command {
	var output command.Output
	cmd := &cobra.Command{
		Use:     "history NAME",
		Short:   "List an app's past syncs",
		Long:    "List an app's past syncs, oldest first. Only full syncs that succeeded are listed.",
		Example: "  moor app history shop -o id",
	}
	output.Bind(cmd, "wide", "id")
	return g.onApp(cmd, func(ctx context.Context, name ref, _ []string) error {
		app, err := g.read(ctx, name, refreshFlags{})
		if err != nil {
			return err
		}
		history := append(argo.RevisionHistories{}, app.Status.History...)
		return output.Print(g.Out, history, func() error {
			if output.Form == "id" {
				return say(g.Out, idsOf(history)...)
			} else if len(history) == 0 {
				g.note("App %s has not been synced yet", name)
			}
			var p page
			p.history(history)
			return p.print(g.Out)
		})
	})
}

func idsOf(history argo.RevisionHistories) (ids []string) {
	for _, entry := range history {
		ids = append(ids, strconv.FormatInt(entry.ID, 10))
	}
	return ids
}

func (g *group) rollback() *cobra.Command {
	var o operationFlags
	cmd := &cobra.Command{
		Use:   "rollback NAME [ID]",
		Short: "Sync an app to an entry of its history",
		Long: `Sync an app to an entry of its history, by default the last but one, and follow the sync to its end.

An app that syncs by itself is pinned there until a commit changes what it renders, or until moor app resume.
The exit code is 1 if the sync fails.`,
		Example: `  moor app rollback shop
  moor app rollback shop 12 --prune`,
		Args: arguments(1, 2),
	}
	o.bind(cmd)
	return g.onApp(cmd, func(ctx context.Context, name ref, id []string) error {
		app, err := g.read(ctx, name, refreshFlags{})
		if err != nil {
			return err
		}
		request := &rpc.ApplicationRollbackRequest{Name: app.Name, AppNamespace: app.Namespace, Prune: o.prune, DryRun: o.dryRun}
		if request.ID, err = rollbackTarget(app.Status.History, id); err != nil {
			return fmt.Errorf("app %s: %w", name, err)
		}
		asked, err := rpc.RollbackApplication.Call(ctx, g.conn, request)
		if err == nil {
			_, _, err = g.finish(ctx, &o, app, asked, nil)
		}
		return err
	})
}

// rollbackTarget returns the entry that the arguments after the app's name mean.
func rollbackTarget(history argo.RevisionHistories, arguments []string) (int64, error) {
	ids := idsOf(history)
	if len(arguments) == 0 && len(history) >= 2 {
		return history[len(history)-2].ID, nil
	} else if len(arguments) == 0 || len(history) == 0 {
		return 0, errors.New("its history has no earlier sync to go back to")
	}
	if i := slices.Index(ids, strings.TrimSpace(arguments[0])); i >= 0 {
		return history[i].ID, nil
	}
	return 0, fmt.Errorf("its history has no entry %q, only %s", arguments[0], strings.Join(ids, ", "))
}
