package app

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/words"
)

type deleteOptions struct {
	cascade, yes, wait bool
	propagation        string
	limit              timeout
}

func (g *group) delete() *cobra.Command {
	var o deleteOptions
	cmd := &cobra.Command{
		Use:   "delete (NAME... | -l SELECTOR)",
		Short: "Delete apps and their objects",
		Long: `Delete apps and, unless --cascade=false is given, their objects. It will:

  1. find all the apps; if one is missing, none is deleted
  2. on a terminal, list them and ask
  3. ask for each deletion, and with --wait follow it to its end

Protection, pauses and policies hold the deletion of objects as they hold a sync.`,
		Example: `  moor app delete shop --wait
  moor app delete shop --cascade=false
  moor app delete -l preview=1423 --yes`,
	}
	flags := cmd.Flags()
	flags.BoolVar(&o.cascade, "cascade", true, "delete the objects too; --cascade=false leaves them")
	flags.StringVarP(&o.propagation, "propagation-policy", "p", "", "foreground, the default, or background")
	flags.BoolVarP(&o.yes, "yes", "y", false, "do not ask")
	flags.BoolVar(&o.wait, "wait", false, "wait until each app is gone")
	o.limit.bind(cmd)
	return g.onApps(cmd, &selection{}, func(ctx context.Context, names []ref) error {
		if !slices.Contains([]string{"", "foreground", "background"}, o.propagation) {
			return fmt.Errorf("--propagation-policy: %q is neither foreground nor background; to leave the objects, use --cascade=false", o.propagation)
		}
		var apps []*argo.Application
		for _, name := range names {
			app, err := g.read(ctx, name, refreshFlags{})
			if err != nil {
				return fmt.Errorf("app %s: %w; nothing is deleted", name, err)
			}
			apps = append(apps, app)
		}
		if !o.yes {
			if agreed, err := g.Confirm(deleteQuestion(apps, o.cascade)); err != nil || !agreed {
				return errors.Join(err, say(g.Out, "Nothing is deleted"))
			}
		}
		for _, app := range apps {
			if err := g.deleteOne(ctx, &o, app); err != nil {
				return err
			}
		}
		return nil
	})
}

func deleteQuestion(apps []*argo.Application, cascade bool) string {
	rows := [][]string{{"NAME", "CLUSTER", "NAMESPACE", "OBJECTS"}}
	for _, app := range apps {
		rows = append(rows, []string{refOf(app).String(), clusterOf(app), app.Spec.Destination.Namespace, fmt.Sprint(len(app.Status.Resources))})
	}
	var p page
	p.table(rows)
	which, their := fmt.Sprintf("these %d apps", len(apps)), "their"
	if len(apps) == 1 {
		which, their = "app "+words.Plain(apps[0].Name), "its"
	}
	if cascade {
		return fmt.Sprintf("%sDelete %s and all %s objects?", &p, which, their)
	}
	return fmt.Sprintf("%sDelete %s, and leave %s objects?", &p, which, their)
}

func (g *group) deleteOne(ctx context.Context, o *deleteOptions, app *argo.Application) error {
	_, err := rpc.DeleteApplication.Call(ctx, g.conn, &rpc.ApplicationDeleteRequest{
		Name: app.Name, AppNamespace: app.Namespace, Project: app.Spec.ProjectName(), Cascade: &o.cascade, PropagationPolicy: o.propagation,
	})
	if err != nil {
		return err
	}
	if o.wait {
		limited, stop := o.limit.limit(ctx)
		defer stop()
		if _, err := g.follow(limited, app, gone, g.progress(command.IsTerminal(g.Out), nil)); err != nil {
			return err
		}
	} else if o.cascade {
		g.note("App %s goes once the controller has deleted its objects; --wait follows that", refOf(app))
	}
	return say(g.Out, fmt.Sprintf("application '%s' deleted", app.Name))
}
