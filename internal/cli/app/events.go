package app

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
)

func (g *group) events() *cobra.Command {
	var filter nodeFilter
	var output command.Output
	cmd := &cobra.Command{
		Use:   "events NAME",
		Short: "List the Events of an app, or of some of its objects",
		Example: `  moor app events shop
  moor app events shop --kind Pod`,
	}
	filter.bind(cmd.Flags(), "namespace", "name")
	output.Bind(cmd, "wide")
	return g.onApp(cmd, func(ctx context.Context, app ref, _ []string) error {
		// The node that names nothing stands for the app.
		nodes := []rpc.ResourceNode{{}}
		if filter != (nodeFilter{}) {
			tree, err := g.readTree(ctx, app, "")
			if err != nil {
				return err
			}
			if nodes = filter.pick(tree); len(nodes) == 0 {
				return noSuchObject(app)
			}
		}
		events := []corev1.Event{}
		for _, node := range nodes {
			list, err := rpc.ListResourceEvents.Call(ctx, g.conn, &rpc.ResourceEventsQuery{
				Name: app.name, AppNamespace: app.namespace, ResourceNamespace: node.Namespace, ResourceName: node.Name, ResourceUID: node.UID,
			})
			if err != nil {
				return err
			}
			events = append(events, list.Items...)
		}
		slices.SortStableFunc(events, func(a, b corev1.Event) int { return lastSeen(a).Compare(lastSeen(b)) })
		return output.Print(g.Out, events, func() error {
			rows := [][]string{strings.Fields("AGE TYPE REASON OBJECT MESSAGE")}
			for _, e := range events {
				rows = append(rows, []string{age(&metav1.Time{Time: lastSeen(e)}, time.Now()), e.Type, e.Reason, e.InvolvedObject.Kind + "/" + e.InvolvedObject.Name, e.Message})
			}
			return command.Table(g.Out, rows)
		})
	})
}

func noSuchObject(app ref) error {
	return fmt.Errorf("app %s has no such object in its cluster; 'moor app tree %s' shows those that it has", app, app)
}

func lastSeen(e corev1.Event) time.Time {
	times := []time.Time{e.LastTimestamp.Time, e.EventTime.Time, e.FirstTimestamp.Time, made(&e.Series).LastObservedTime.Time}
	return slices.MaxFunc(times, time.Time.Compare)
}
