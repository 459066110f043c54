package agent

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
)

func newList(client *command.Client) *cobra.Command {
	var output command.Output
	var query rpc.AgentListQuery
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the agents, with their state and failing checks",
		Example: "  moor agent list\n  moor agent list --env prod -o name",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			list, err := rpc.ListAgents.Call(cmd.Context(), client, &query)
			if err != nil {
				return err
			}
			var named [][]string
			rows := [][]string{{"NAME", "ENVIRONMENT", "STATE", "VERSION", "MODE", "APPS", "CHECKS"}}
			for _, a := range list.Items {
				named = append(named, []string{a.Name})
				rows = append(rows, []string{a.Name, cmp.Or(a.Spec.Environment, "-"), state(&a, time.Now()), cmp.Or(a.Version, "-"), mode(&a), strconv.Itoa(a.Apps), failing(&a)})
			}
			if output.Form == "name" {
				rows = named
			}
			return output.Print(client.Out, list.Items, func() error { return command.Table(client.Out, rows) })
		},
	}
	cmd.Flags().StringVar(&query.Environment, "env", "", "list only the agents of this environment")
	output.Bind(cmd, "wide", "name")
	return cmd
}

// state says how old the data is, unless it is current.
func state(a *rpc.Agent, now time.Time) string {
	if a.State == moor.AgentConnected || a.Since == nil {
		return string(a.State)
	}
	return fmt.Sprintf("%s (data %s old)", a.State, duration.HumanDuration(max(0, now.Sub(a.Since.Time))))
}

func mode(a *rpc.Agent) string {
	switch {
	case a.Attached:
		return "attach"
	case a.Version == "":
		return "-"
	}
	return "sync"
}

// failing takes an agent of a list, which has no check that passes.
func failing(a *rpc.Agent) string {
	var checks []string
	for _, check := range a.Checks {
		checks = append(checks, check.Name+": "+check.Result)
	}
	if len(checks) == 0 && a.State == moor.AgentConnected && a.Version != "" {
		return "all pass"
	}
	return cmp.Or(strings.Join(checks, ", "), "-")
}
