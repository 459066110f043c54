package proj

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/gate"
)

func (c commands) listWindows() *cobra.Command {
	var output command.Output
	cmd := c.leaf("list PROJECT", "List a project's sync windows, and which are active", "windows list shop", func(ctx context.Context, args []string) error {
		project, err := c.read(ctx, args[0])
		if err != nil {
			return err
		}
		return output.Print(c.Out, append(argo.SyncWindows{}, project.Spec.SyncWindows...), func() error {
			rows := [][]string{{"ID", "STATUS", "KIND", "SCHEDULE", "DURATION", "APPLICATIONS", "NAMESPACES", "CLUSTERS", "MANUALSYNC", "SYNCOVERRUN", "TIMEZONE", "USEANDOPERATOR"}}
			list := func(patterns []string) string { return cmp.Or(strings.Join(patterns, ","), "-") }
			enabled := map[bool]string{true: "Enabled", false: "Disabled"}
			for i, w := range project.Spec.SyncWindows {
				if w == nil {
					continue
				}
				status := "Inactive"
				if active, err := gate.WindowActive(w, time.Now()); err != nil {
					status = "Invalid"
				} else if active {
					status = "Active"
				}
				rows = append(rows, []string{
					strconv.Itoa(i), status, w.Kind, w.Schedule, w.Duration, list(w.Applications), list(w.Namespaces), list(w.Clusters),
					enabled[w.ManualSync], enabled[w.SyncOverrun], cmp.Or(w.TimeZone, "UTC"), enabled[w.UseAndOperator],
				})
			}
			return command.Table(c.Out, rows)
		})
	})
	output.Bind(cmd, "wide")
	return cmd
}

func (c commands) addWindow() *cobra.Command {
	w := &argo.SyncWindow{}
	cmd := c.editing("add PROJECT", "Add a sync window", "windows add shop --kind deny --schedule '0 22 * * *' --duration 8h --applications '*' --manual-sync",
		func(spec *argo.AppProjectSpec, _ []string) (string, error) {
			spec.SyncWindows = append(spec.SyncWindows, w)
			return fmt.Sprintf("Sync window %d added", len(spec.SyncWindows)-1), nil
		})
	flags := cmd.Flags()
	flags.StringVarP(&w.Kind, "kind", "k", "", "allow or deny")
	flags.StringVar(&w.Schedule, "schedule", "", "when it starts, in five cron fields")
	flags.StringVar(&w.Duration, "duration", "", "how long it lasts, such as 1h")
	flags.StringVar(&w.TimeZone, "time-zone", "UTC", "time zone of the schedule")
	flags.StringVar(&w.Description, "description", "", "what the window is for")
	flags.StringSliceVar(&w.Applications, "applications", nil, "patterns of the apps that it concerns")
	flags.StringSliceVar(&w.Namespaces, "namespaces", nil, "patterns of the namespaces that it concerns")
	flags.StringSliceVar(&w.Clusters, "clusters", nil, "patterns of the clusters that it concerns")
	flags.BoolVar(&w.UseAndOperator, "use-and-operator", false, "concern only apps that match all these lists, not just one")
	flags.BoolVar(&w.ManualSync, "manual-sync", false, "let manual syncs through")
	flags.BoolVar(&w.SyncOverrun, "sync-overrun", false, "let a sync that has begun finish")
	return cmd
}

func (c commands) deleteWindow() *cobra.Command {
	var meant *argo.SyncWindow
	return c.editing("delete PROJECT ID", "Delete a sync window, by its ID in the list", "windows delete shop 0",
		func(spec *argo.AppProjectSpec, args []string) (string, error) {
			i, err := strconv.Atoi(args[0])
			if err != nil || i < 0 || i >= len(spec.SyncWindows) {
				return "", fmt.Errorf("it has no window with the ID %q; see 'moor proj windows list'", args[0])
			}
			// On a second attempt the ID may stand for another.
			if meant = cmp.Or(meant, spec.SyncWindows[i]); !reflect.DeepEqual(meant, spec.SyncWindows[i]) {
				return "", fmt.Errorf("window %d has changed meanwhile; list them again", i)
			}
			spec.SyncWindows = slices.Delete(spec.SyncWindows, i, i+1)
			return fmt.Sprintf("Sync window %d deleted", i), nil
		})
}
