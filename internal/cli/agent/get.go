package agent

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
)

func newGet(client *command.Client) *cobra.Command {
	var output command.Output
	cmd := &cobra.Command{
		Use:     "get NAME",
		Short:   "Show an agent, and each of its checks with cause and remedy",
		Example: "  moor agent get eu-1",
		Args:    cobra.ExactArgs(1), ValidArgsFunction: names(client),
		RunE: func(cmd *cobra.Command, args []string) error {
			agent, err := rpc.GetAgent.Call(cmd.Context(), client, &rpc.AgentQuery{Name: args[0]})
			if err != nil {
				return err
			}
			return output.Print(client.Out, agent, func() error { return describe(client.Out, agent, time.Now()) })
		},
	}
	output.Bind(cmd, "wide")
	return cmd
}

// advice says what a state asks of the user, since an agent that is away cannot.
func advice(a *rpc.Agent) string {
	switch {
	case a.State == rpc.AgentUnknown:
		return "no replica of the hub listens to its agents; run moor doctor"
	case a.State == moor.AgentConnected:
		return ""
	case a.Key == "" && a.TokenExpires == nil:
		return "it has neither a key nor a token; run moor agent token " + a.Name
	case a.Key == "":
		return "give the agent its token; if it has it, moor agent status in its cluster says why it cannot enrol"
	}
	return "in its cluster, moor agent status says why it cannot connect; if it runs, it goes on syncing the apps that it has"
}

func describe(w io.Writer, a *rpc.Agent, now time.Time) error {
	at := func(t *metav1.Time) string { return t.Format(time.RFC3339) }
	var rows [][]string
	add := func(name, value string) {
		if value != "" && value != "-" {
			rows = append(rows, []string{name + ":", value})
		}
	}
	add("Name", a.Name)
	add("Server", a.Server)
	add("Environment", a.Spec.Environment)
	add("Labels", labels.Set(a.Labels).String())
	add("State", state(a, now))
	if a.Since != nil && a.State == moor.AgentConnected {
		add("Since", at(a.Since))
	} else if a.Since != nil {
		add("Last heard", at(a.Since))
	}
	add("Next", advice(a))
	add("Version", a.Version)
	if a.Protocol != 0 {
		add("Protocol", fmt.Sprint(a.Protocol))
	}
	add("Kubernetes", a.Kubernetes)
	add("Mode", mode(a))
	add("Apps", strconv.Itoa(a.Apps))
	add("Local project", cmp.Or(a.Spec.LocalProject, argo.DefaultAppProjectName))
	add("Shares credentials", strconv.FormatBool(a.Spec.ShareCredentials))
	if a.KeySince != nil {
		add("Key", a.Key+", since "+at(a.KeySince))
	}
	if a.TokenExpires != nil {
		add("Token", "not redeemed, valid until "+at(a.TokenExpires))
	}
	if u := a.Upgrade; u != nil {
		add("Upgrade", fmt.Sprintf("%s to %s %s", u.Phase, u.Digest, u.Message))
	}
	if err := command.Table(w, rows); err != nil || len(a.Checks) == 0 {
		return err
	}
	return printChecks(w, a.Checks)
}

func printChecks(w io.Writer, checks []moor.AgentCheck) error {
	rows := [][]string{{}, {"CHECK", "RESULT", "DETAIL"}}
	for _, check := range checks {
		if rows = append(rows, []string{check.Name, check.Result, check.Cause}); check.Remedy != "" {
			rows = append(rows, []string{"", "", "Remedy: " + check.Remedy})
		}
	}
	return command.Table(w, rows)
}
