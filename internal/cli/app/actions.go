package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
)

func (g *group) actions() *cobra.Command {
	var filter nodeFilter
	cmd := command.Group("actions", "List and run actions on an app's objects", g.listActions(&filter), g.runAction(&filter))
	cmd.Long = `List and run actions on an app's objects.

With a server, --namespace is the objects' namespace, as in argocd. With only a kubeconfig it is the control namespace.`
	filter.bind(cmd.PersistentFlags(), "resource-namespace", "resource-name")
	return cmd
}

// actable returns the app's own objects that match. A pod or a ReplicaSet that one of them owns is not among them.
func (g *group) actable(cmd *cobra.Command, app ref, filter nodeFilter) ([]rpc.ResourceNode, error) {
	if namespace := cmd.Flag("namespace"); namespace.Changed && !g.client.Local() {
		// To pass over it would let --all reach objects that a script for argocd rules out.
		filter.namespace = cmp.Or(filter.namespace, namespace.Value.String())
	}
	tree, err := g.readTree(cmd.Context(), app, "")
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(filter.pick(tree), func(node rpc.ResourceNode) bool { return len(node.ParentRefs) > 0 }), nil
}

// offer has the field names that argocd prints.
type offer struct {
	Group, Kind, Namespace, Name, Action string
	Disabled                             bool
}

func (g *group) listActions(filter *nodeFilter) *cobra.Command {
	var output command.Output
	cmd := &cobra.Command{Use: "list NAME", Short: "List the actions that an app's objects offer", Example: "  moor app actions list shop --kind Deployment"}
	output.Bind(cmd, "wide")
	cmd.Flags().Var(&output, "out", "")
	cmd.Flags().Lookup("out").Hidden = true
	return g.onApp(cmd, func(ctx context.Context, app ref, _ []string) error {
		nodes, err := g.actable(cmd, app, *filter)
		if err != nil {
			return ownCodes(err)
		}
		offers, rows := []offer{}, [][]string{strings.Fields("GROUP KIND NAMESPACE NAME ACTION DISABLED")}
		for _, node := range nodes {
			list, err := rpc.ListResourceActions.Call(ctx, g.conn, &rpc.ResourceRequest{
				Name: app.name, AppNamespace: app.namespace, Group: node.Group, Version: node.Version, Kind: node.Kind, Namespace: node.Namespace, ResourceName: node.Name,
			})
			if err != nil {
				return ownCodes(err)
			}
			for _, action := range list.Actions {
				offers = append(offers, offer{node.Group, node.Kind, node.Namespace, node.Name, action.Name, action.Disabled})
				rows = append(rows, []string{node.Group, node.Kind, node.Namespace, node.Name, action.Name, strconv.FormatBool(action.Disabled)})
			}
		}
		return output.Print(g.Out, offers, func() error { return command.Table(g.Out, rows) })
	})
}

func (g *group) runAction(filter *nodeFilter) *cobra.Command {
	var params []string
	var all bool
	cmd := &cobra.Command{
		Use:     "run NAME ACTION --kind KIND",
		Short:   "Run an action, if the app's project and policies allow its writes",
		Long:    "Run an action, if the app's project and policies allow its writes. The exit code is 3 if they do not, and 1 for an error.",
		Example: "  moor app actions run shop restart --kind Deployment --resource-name web",
		Args:    arguments(2, 2),
	}
	cmd.Flags().StringArrayVar(&params, "param", nil, "a parameter of the action, as `name=value`; may be repeated")
	cmd.Flags().BoolVar(&all, "all", false, "run it on every object that matches")
	return g.onApp(cmd, func(ctx context.Context, app ref, action []string) error {
		if filter.kind == "" {
			return errors.New("say which objects with --kind")
		}
		request := rpc.ResourceActionRequest{Name: app.name, AppNamespace: app.namespace, Action: action[0]}
		for _, param := range params {
			name, value, err := cutPair(param)
			if err != nil {
				return fmt.Errorf("--param %w", err)
			}
			request.Parameters = append(request.Parameters, rpc.ResourceActionValue{Name: name, Value: value})
		}
		nodes, err := g.actable(cmd, app, *filter)
		switch {
		case err != nil:
			return ownCodes(err)
		case len(nodes) == 0:
			return noSuchObject(app)
		case len(nodes) > 1 && !all:
			return fmt.Errorf("%d objects match, such as %s and %s; pick one with --resource-name, or add --all",
				len(nodes), nodeKey(nodes[0].ResourceRef), nodeKey(nodes[1].ResourceRef))
		}
		changed := false
		for _, node := range nodes {
			request.Group, request.Version, request.Kind, request.Namespace, request.ResourceName = node.Group, node.Version, node.Kind, node.Namespace, node.Name
			result, err := rpc.RunResourceActionV2.Call(ctx, g.conn, &request)
			if err == nil {
				changed, err = changed || len(result.Lines) > 0, say(g.Out, result.Lines...)
			}
			if err != nil {
				return ownCodes(err)
			}
		}
		if !changed {
			return say(g.Out, "no change")
		}
		return nil
	})
}
