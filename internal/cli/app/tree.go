package app

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/rpc"
)

func (g *group) tree() *cobra.Command {
	var output command.Output
	cmd := &cobra.Command{
		Use:     "tree NAME",
		Short:   "Show an app's objects and all that they own, down to pods",
		Example: "  moor app tree shop -o wide",
	}
	output.Bind(cmd, "tree", "wide")
	return g.onApp(cmd, func(ctx context.Context, name ref, _ []string) error {
		app, err := g.read(ctx, name, refreshFlags{})
		if err != nil {
			return err
		}
		tree, err := g.readTree(ctx, name, "")
		if err != nil {
			return err
		}
		return output.Print(g.Out, tree, func() error {
			return command.Table(g.Out, treeRows(tree.Nodes, objectsOf(app, nil), output.Form == "wide", time.Now()))
		})
	})
}

func (g *group) resources() *cobra.Command {
	var (
		output   command.Output
		orphaned bool
		project  string
	)
	cmd := &cobra.Command{
		Use:     "resources NAME",
		Short:   "List an app's objects, and those in its namespace that belong to no app",
		Example: "  moor app resources shop --orphaned",
	}
	output.Bind(cmd, "wide", "tree", "tree=detailed")
	cmd.Flags().BoolVar(&orphaned, "orphaned", false, "only the objects of no app, or with --orphaned=false only the app's")
	cmd.Flags().StringVar(&project, "project", "", "project of the app, so that a server tells a missing app from a forbidden one")
	return g.onApp(cmd, func(ctx context.Context, name ref, _ []string) error {
		tree, err := g.readTree(ctx, name, project)
		if err != nil {
			return err
		}
		if orphaned {
			tree.Nodes = nil
		} else if cmd.Flags().Changed("orphaned") {
			tree.OrphanedNodes = nil
		}
		return output.Print(g.Out, tree, func() error { return command.Table(g.Out, resourceRows(tree, output.Form, time.Now())) })
	})
}

func (g *group) readTree(ctx context.Context, app ref, project string) (*rpc.ApplicationTree, error) {
	tree, err := rpc.ResourceTree.Call(ctx, g.conn, &rpc.ResourcesQuery{ApplicationName: app.name, AppNamespace: app.namespace, Project: project})
	if err != nil {
		return nil, err
	}
	for _, note := range tree.Notes {
		g.note("Note: %s", note)
	}
	return tree, nil
}

func nodeKey(r rpc.ResourceRef) manifest.Key {
	return manifest.Key{Group: r.Group, Kind: r.Kind, Namespace: r.Namespace, Name: r.Name}
}

// walk visits each node once, after its first owner, with the lines that lead to it.
func walk(nodes []rpc.ResourceNode, visit func(lead string, node rpc.ResourceNode)) {
	children, visited := map[manifest.Key][]rpc.ResourceNode{}, map[manifest.Key]bool{}
	for _, node := range nodes {
		if len(node.ParentRefs) > 0 {
			owner := nodeKey(node.ParentRefs[0])
			children[owner] = append(children[owner], node)
		}
	}
	var descend func(node rpc.ResourceNode, lead, indent string)
	descend = func(node rpc.ResourceNode, lead, indent string) {
		key := nodeKey(node.ResourceRef)
		if visited[key] {
			return
		}
		visited[key] = true
		visit(lead, node)
		for i, child := range children[key] {
			if i < len(children[key])-1 {
				descend(child, indent+"├─", indent+"│ ")
			} else {
				descend(child, indent+"└─", indent+"  ")
			}
		}
	}
	roots := slices.DeleteFunc(slices.Clone(nodes), func(node rpc.ResourceNode) bool { return len(node.ParentRefs) > 0 })
	// What no root leads to, as in a ring of owners, is shown all the same.
	for _, node := range slices.Concat(roots, nodes) {
		descend(node, "", "")
	}
}

func age(since *metav1.Time, now time.Time) string {
	if since.IsZero() {
		return "<unknown>"
	}
	return duration.HumanDuration(now.Sub(since.Time))
}

func treeRows(nodes []rpc.ResourceNode, objects []object, detailed bool, now time.Time) [][]string {
	rows, own := [][]string{strings.Fields("KIND/NAME STATUS HEALTH MESSAGE")}, map[manifest.Key]object{}
	if detailed {
		rows[0] = strings.Fields("KIND/NAME STATUS HEALTH AGE MESSAGE REASON")
	}
	for _, o := range objects {
		own[o.Key] = o
	}
	walk(nodes, func(lead string, node rpc.ResourceNode) {
		o, health := own[nodeKey(node.ResourceRef)], made(&node.Health)
		row := []string{lead + node.Kind + "/" + node.Name, o.status, string(health.Status)}
		if detailed {
			row = append(row, age(node.CreatedAt, now), o.message, health.Message)
		} else {
			row = append(row, cmp.Or(health.Message, o.message))
		}
		rows = append(rows, row)
	})
	return rows
}

func resourceRows(tree *rpc.ApplicationTree, form string, now time.Time) [][]string {
	rows := [][]string{strings.Fields("GROUP KIND NAMESPACE NAME ORPHANED")}
	if form == "tree=detailed" {
		rows[0] = append(rows[0], "AGE", "HEALTH", "REASON")
	}
	add := func(nodes []rpc.ResourceNode, orphaned string) {
		walk(nodes, func(lead string, node rpc.ResourceNode) {
			row, health := []string{lead + node.Group, node.Kind, node.Namespace, node.Name, orphaned}, made(&node.Health)
			if form == "tree=detailed" {
				row = append(row, age(node.CreatedAt, now), string(health.Status), health.Message)
			}
			if form != "wide" || lead == "" {
				rows = append(rows, row)
			}
		})
	}
	add(tree.Nodes, "No")
	add(tree.OrphanedNodes, "Yes")
	return rows
}

// nodeFilter picks objects of a tree. An empty field matches all.
type nodeFilter struct{ group, kind, namespace, name string }

func (f *nodeFilter) bind(flags *pflag.FlagSet, namespace, name string) {
	flags.StringVar(&f.group, "group", "", "API group of the objects")
	flags.StringVar(&f.kind, "kind", "", "kind of the objects")
	flags.StringVar(&f.namespace, namespace, "", "namespace of the objects")
	flags.StringVar(&f.name, name, "", "name of the object")
}

func (f nodeFilter) matches(key manifest.Key) bool {
	is := func(wanted, value string) bool { return wanted == "" || wanted == value }
	return is(f.group, key.Group) && is(strings.ToLower(f.kind), strings.ToLower(key.Kind)) && is(f.namespace, key.Namespace) && is(f.name, key.Name)
}

// pick returns the nodes that match and are in the cluster.
func (f nodeFilter) pick(tree *rpc.ApplicationTree) []rpc.ResourceNode {
	return slices.DeleteFunc(slices.Clone(tree.Nodes), func(node rpc.ResourceNode) bool { return node.UID == "" || !f.matches(nodeKey(node.ResourceRef)) })
}
