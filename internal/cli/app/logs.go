package app

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/words"
)

func (g *group) logs() *cobra.Command {
	var (
		query  rpc.PodLogsQuery
		filter nodeFilter
		prefix bool
	)
	cmd := &cobra.Command{
		Use:   "logs NAME",
		Short: "Print the logs of an app's pods",
		Long:  "Print the logs of an app's pods, merged by time. With --follow, a lost connection is made again, and goes on after the last line.",
		Example: `  moor app logs shop --kind Deployment --name web -f
  moor app logs shop --tail 100 --filter error --prefix`,
	}
	flags := cmd.Flags()
	filter.bind(flags, "namespace", "name")
	flags.StringVarP(&query.Container, "container", "c", "", "container (default: the pod's default or first)")
	flags.BoolVarP(&query.Follow, "follow", "f", false, "go on printing new lines")
	flags.BoolVarP(&query.Previous, "previous", "p", false, "print the log of the container's last run")
	flags.Int64Var(&query.TailLines, "tail", 0, "only the last `lines` of each pod")
	flags.Int64Var(&query.SinceSeconds, "since-seconds", 0, "only the lines of the last `seconds`")
	flags.StringVar(&query.UntilTime, "until-time", "", "only the lines before this time, such as 2027-03-01T18:00:00Z")
	flags.StringVar(&query.Filter, "filter", "", "only the lines that hold this text or, after a !, do not")
	flags.BoolVarP(&query.MatchCase, "match-case", "m", false, "tell upper from lower case in --filter")
	flags.BoolVar(&prefix, "prefix", false, "start each line with its pod's name")
	return g.onApp(cmd, func(ctx context.Context, app ref, _ []string) error {
		query.Name, query.AppNamespace = app.name, app.namespace
		query.Group, query.Kind, query.Namespace, query.ResourceName = filter.group, filter.kind, filter.namespace, filter.name
		terminal := command.IsTerminal(g.Out)
		return g.readLogs(ctx, query, func(entry *rpc.LogEntry) error {
			line := entry.Content
			if prefix {
				line = "[" + entry.PodName + "] " + line
			}
			if terminal {
				line = words.Plain(strings.ReplaceAll(line, "\t", "    "))
			}
			_, err := fmt.Fprintln(g.Out, line)
			return err
		})
	})
}

// readLogs gives each line once. A stream that follows, and has begun, is opened again until it has sent its last entry.
func (g *group) readLogs(ctx context.Context, query rpc.PodLogsQuery, write func(*rpc.LogEntry) error) error {
	printed, lost := map[string]time.Time{}, false
	for {
		before, ended, unwritten := maps.Clone(printed), false, error(nil)
		err := rpc.PodLogs.Call(ctx, g.conn, &query, func(entry *rpc.LogEntry) error {
			at, err := time.Parse(time.RFC3339Nano, entry.TimeStampStr)
			if err != nil {
				at = entry.TimeStamp.Time
			}
			last, known := before[entry.PodName]
			if lost, ended = false, entry.Last; ended || known && !at.After(last) {
				return nil
			}
			printed[entry.PodName], unwritten = at, write(entry)
			return unwritten
		})
		switch {
		case query.Follow && errors.Is(ctx.Err(), context.Canceled):
			return nil
		case ended || unwritten != nil || !query.Follow || err != nil && (len(printed) == 0 || !transient(err)):
			return err
		case !lost:
			g.note("The connection is lost, and will be tried again")
		}
		lost = true
		if len(printed) > 0 {
			newest := slices.MaxFunc(slices.Collect(maps.Values(printed)), time.Time.Compare)
			query.SinceTime, query.SinceSeconds, query.TailLines = &metav1.Time{Time: newest}, 0, 0
		}
		rest(ctx, reconnectAfter)
	}
}
