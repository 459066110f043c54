package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/render/plugin"
	"github.com/moorcd/moor/internal/service"
)

type appActionOptions struct {
	*appOptions
	streams   Streams
	selection service.Selection
	params    []string
	all       bool
}

func newAppActionsCommand(streams Streams, app *appOptions) *cobra.Command {
	o := &appActionOptions{appOptions: app, streams: streams}
	cmd := &cobra.Command{
		Use: "actions", Short: "List and run actions on an app's objects",
		Example: "  moor app actions run shop restart --kind Deployment --resource-name web",
		Args:    cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	flags := cmd.PersistentFlags()
	flags.StringVar(&o.selection.Group, "group", "", "API group of the objects")
	flags.StringVar(&o.selection.Kind, "kind", "", "kind of the objects")
	flags.StringVar(&o.selection.Namespace, "resource-namespace", "", "namespace of the objects")
	flags.StringVar(&o.selection.Name, "resource-name", "", "name of the object")
	run := &cobra.Command{
		Use: "run NAME ACTION --kind KIND", Short: "Run an action, if the app's project and policies allow its writes", Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), args[0], args[1]) },
	}
	run.Flags().StringArrayVar(&o.params, "param", nil, "a parameter of the action, as `name=value`; may be repeated")
	run.Flags().BoolVar(&o.all, "all", false, "run it on every object that matches")
	cmd.AddCommand(run, &cobra.Command{
		Use: "list NAME", Short: "List the actions that an app's objects offer", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return o.list(cmd.Context(), args[0]) },
	})
	return cmd
}

func (o *appActionOptions) session(ctx context.Context) (*service.Session, error) {
	config, err := command.RESTConfig(o.kubeconfig)
	if err != nil {
		return nil, err
	}
	return service.Open(ctx, service.Options{Config: config, Namespace: o.namespace, PluginDir: plugin.DefaultSocketDir})
}

func (o *appActionOptions) list(ctx context.Context, app string) error {
	session, err := o.session(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = session.Close() }()
	offers, err := session.Actions(ctx, app, o.selection)
	if err != nil {
		return errors.New(plainLine(err.Error()))
	}
	table := tabwriter.NewWriter(o.streams.Out, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "GROUP\tKIND\tNAMESPACE\tNAME\tACTION\tDISABLED")
	for _, offer := range offers {
		key := offer.Object
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%t\n", key.Group, key.Kind, key.Namespace, plainLine(key.Name), plainLine(offer.Name), offer.Disabled)
	}
	return table.Flush()
}

func (o *appActionOptions) run(ctx context.Context, app, name string) error {
	if o.selection.Kind == "" {
		return errors.New("say which objects with --kind")
	}
	params, err := actionParams(o.params)
	if err != nil {
		return err
	}
	session, err := o.session(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = session.Close() }()
	lines, err := session.Act(ctx, app, o.selection, o.all, pipeline.Action{Name: name, Params: params, User: service.WhoAmI(ctx, session.Plane)})
	if len(lines) == 0 && err == nil {
		lines = []string{"no change"}
	}
	for _, line := range lines {
		_, _ = fmt.Fprintln(o.streams.Out, plainLine(line))
	}
	if err != nil {
		return errors.New(plainLine(err.Error()))
	}
	return nil
}

func actionParams(flags []string) (map[string]string, error) {
	params := map[string]string{}
	for _, param := range flags {
		key, value, ok := strings.Cut(param, "=")
		if !ok || key == "" {
			return nil, fmt.Errorf("--param %q is not name=value", param)
		}
		params[key] = value
	}
	return params, nil
}
