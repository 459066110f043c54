package app

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/rpc"
)

type waitOptions struct {
	conditions
	deletion bool
	pick     objectPick
	limit    timeout
	view     view
}

func (g *group) wait() *cobra.Command {
	var o waitOptions
	var resources []string
	cmd := &cobra.Command{
		Use:   "wait (NAME... | -l SELECTOR)",
		Short: "Wait until apps are Synced and Healthy, and no sync is running",
		Long: `Wait until apps are Synced and Healthy and no sync is running, or for only those of these that flags name.

A status that is about an earlier spec does not count. A wait for health ends when an object turns Degraded.
A lost connection is made again. The exit code is 20 if the wait is given up or runs out.`,
		Example: `  moor app wait shop --timeout 300
  moor app wait shop --health --resource apps:Deployment:web
  moor app wait -l team=shop --sync`,
	}
	flags := cmd.Flags()
	flags.BoolVar(&o.sync, "sync", false, "wait until it is Synced")
	flags.BoolVar(&o.operation, "operation", false, "wait until no sync is asked for or running")
	flags.BoolVar(&o.health, "health", false, "wait until it is Healthy")
	flags.BoolVar(&o.suspended, "suspended", false, "wait until it is Suspended; with --health, either will do")
	flags.BoolVar(&o.degraded, "degraded", false, "wait until it is Degraded; with --health, either will do")
	flags.BoolVar(&o.deletion, "delete", false, "wait until it is gone")
	flags.StringArrayVar(&resources, "resource", nil, objectPickUsage)
	o.limit.bind(cmd)
	o.view.bind(cmd)
	return g.onApps(cmd, &selection{}, func(ctx context.Context, apps []ref) (err error) {
		if o.conditions == (conditions{}) {
			o.conditions = conditions{sync: true, health: true, operation: true}
		}
		o.view.operation = o.operation
		o.pick, err = parseObjectPick(resources)
		for i := 0; err == nil && i < len(apps); i++ {
			err = g.waitFor(ctx, &o, apps[i])
		}
		return err
	})
}

func (g *group) waitFor(ctx context.Context, o *waitOptions, name ref) error {
	limited, stop := o.limit.limit(ctx)
	defer stop()
	app, err := g.read(limited, name, refreshFlags{})
	if o.deletion {
		if err == nil {
			_, err = g.follow(limited, app, gone, g.progress(o.view.forPeople(), o.pick))
		} else if rpc.CodeOf(err) == rpc.NotFound && !g.client.Vacant() {
			err = nil
		}
		if err != nil || !o.view.forPeople() {
			return err
		}
		return say(g.Out, fmt.Sprintf("Application '%s' deleted", name))
	}
	if err == nil && o.conditions != (conditions{operation: true}) && outdated(app) {
		app, err = g.refresh(limited, name, argo.RefreshTypeNormal)
	}
	if err != nil {
		return err
	}
	app, err = g.follow(limited, app, o.goal(o.pick), g.progress(o.view.forPeople(), o.pick))
	return cmp.Or(err, g.show(ctx, &o.view, app))
}
