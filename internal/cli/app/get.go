package app

import (
	"context"
	"net/url"
	"time"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/rpc"
)

// refreshFlags ask for an app to be compared anew.
type refreshFlags struct{ normal, hard bool }

func (f *refreshFlags) bind(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.normal, "refresh", false, "have the controller compare the app with Git first")
	cmd.Flags().BoolVar(&f.hard, "hard-refresh", false, "like --refresh, and render anew")
}

func (g *group) read(ctx context.Context, app ref, f refreshFlags) (*argo.Application, error) {
	switch {
	case f.hard:
		return g.refresh(ctx, app, argo.RefreshTypeHard)
	case f.normal:
		return g.refresh(ctx, app, argo.RefreshTypeNormal)
	}
	found, err := rpc.GetApplication.Call(ctx, g.conn, app.query())
	if err != nil && ctx.Err() != nil {
		err = gaveUp(ctx, app, "the API to answer")
	}
	return found, err
}

func (g *group) get() *cobra.Command {
	var (
		v          view
		refresh    refreshFlags
		limit      timeout
		pick       sourcePick
		parameters bool
	)
	cmd := &cobra.Command{
		Use:   "get NAME",
		Short: "Show an app and its objects",
		Example: `  moor app get shop --refresh
  moor app get shop -o tree
  moor app get shop -o json | jq -r .status.sync.revision`,
	}
	v.bind(cmd)
	refresh.bind(cmd)
	limit.bind(cmd)
	pick.bind(cmd)
	cmd.Flags().BoolVar(&v.operation, "show-operation", false, "also show the running or last sync")
	cmd.Flags().BoolVar(&parameters, "show-params", false, "also show the Helm parameters")
	return g.onApp(cmd, func(ctx context.Context, name ref, _ []string) error {
		limited, stop := limit.limit(ctx)
		defer stop()
		app, err := g.read(limited, name, refresh)
		if err != nil && limited.Err() != nil && ctx.Err() == nil && refresh != (refreshFlags{}) {
			g.note("Warning: this is the status from before the refresh: %v", err)
			again, stop := limit.limit(ctx)
			defer stop()
			app, err = g.read(again, name, refreshFlags{})
		}
		if err != nil {
			return err
		}
		if sources := app.Spec.AllSources(); parameters && len(sources) > 0 {
			index, err := pick.in(&app.Spec)
			if err != nil {
				return err
			}
			if helm := sources[index].Helm; helm != nil {
				v.parameters = helm.Parameters
			}
		}
		if v.forPeople() {
			if v.windows, err = rpc.GetApplicationSyncWindows.Call(ctx, g.conn, name.request()); err != nil {
				g.note("Warning: the sync windows are not known: %v", err)
			}
		}
		return g.show(ctx, &v, app)
	})
}

// view says how to print apps.
type view struct {
	command.Output
	operation  bool
	parameters []argo.HelmParameter
	windows    *rpc.ApplicationSyncWindows
	// begun says that an app has been printed.
	begun bool
}

func (v *view) bind(cmd *cobra.Command) { v.Bind(cmd, "wide", "tree", "tree=detailed", "name") }

func (v *view) forPeople() bool { return v.Form != "json" && v.Form != "yaml" && v.Form != "name" }

func (g *group) show(ctx context.Context, v *view, app *argo.Application) error {
	if between, is := map[string]string{"yaml": "---", "wide": ""}[v.Form]; is && v.begun {
		if err := say(g.Out, between); err != nil {
			return err
		}
	}
	v.begun = true
	return v.Print(g.Out, typed(app), func() error {
		if v.Form == "name" {
			return say(g.Out, refOf(app).String())
		}
		var p page
		p.summary(app, g.link(app), v.windows)
		if v.operation {
			p.operation(app.Status.OperationState, time.Now())
		}
		rows := [][]string{{"NAME", "VALUE"}}
		for _, parameter := range v.parameters {
			rows = append(rows, []string{parameter.Name, parameter.Value})
		}
		p.table(rows)
		if v.Form == "wide" {
			p.table(objectRows(objectsOf(app, nil)))
			return p.print(g.Out)
		}
		tree, err := g.readTree(ctx, refOf(app), "")
		if err != nil {
			return err
		}
		p.table(treeRows(tree.Nodes, objectsOf(app, nil), v.Form == "tree=detailed", time.Now()))
		return p.print(g.Out)
	})
}

// typed returns an app with its kind, so that create -f and kubectl can read what is printed.
func typed(app *argo.Application) *argo.Application {
	out := *app
	out.SetGroupVersionKind(argo.GroupVersion.WithKind(manifest.ApplicationKind.Kind))
	return &out
}

// link returns the address of an app's page, if there is a server.
func (g *group) link(app *argo.Application) string {
	target, err := g.client.Target()
	if err != nil || target.Server.Core || target.Server.Pod != nil {
		return ""
	}
	return target.Server.URL() + "/applications/" + url.PathEscape(app.Namespace) + "/" + url.PathEscape(app.Name)
}
