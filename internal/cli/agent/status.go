package agent

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/fleet/checkup"
	"github.com/moorcd/moor/internal/rpc"
)

const (
	exitFailing    = 1
	statusPatience = 30 * time.Second
)

func newStatus(client *command.Client) *cobra.Command {
	var output command.Output
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show the checks of the agent in the kubeconfig's cluster, with no hub",
		Long: `Show the checks of the agent that runs in the cluster of the kubeconfig, each with its cause and remedy.

It asks no server, so it also says why the agent cannot reach its hub. On the hub, use 'moor agent get NAME'.
The exit code is 0 if no check fails, 1 if one does, and 20 if they cannot be read.`,
		Example: "  moor agent status --kube-context eu-1 -n argocd",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			record, err := readRecord(cmd.Context(), client)
			if err != nil {
				return command.Exit{Code: command.ExitAPI, Err: err}
			}
			err = output.Print(client.Out, record, func() error { return printRecord(client.Out, record) })
			if err == nil && slices.ContainsFunc(record.Checks, func(c moor.AgentCheck) bool { return c.Result == moor.CheckFail }) {
				return command.Exit{Code: exitFailing}
			}
			return err
		},
	}
	output.Bind(cmd, "wide")
	return cmd
}

func readRecord(ctx context.Context, client *command.Client) (*checkup.Record, error) {
	config, namespace, err := client.Cluster()
	if err != nil {
		return nil, err
	}
	plane, err := control.New(config, namespace, slog.New(slog.DiscardHandler))
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, statusPatience)
	defer cancel()
	return checkup.Read(ctx, plane)
}

func printRecord(w io.Writer, r *checkup.Record) error {
	err := command.Table(w, [][]string{
		{"Name:", cmp.Or(r.Name, "-")}, {"Hub:", cmp.Or(r.Hub, "-")}, {"Version:", r.Version}, {"Kubernetes:", cmp.Or(r.Kubernetes, "-")},
		{"Mode:", mode(&rpc.Agent{Version: r.Version, Attached: r.Attached})}, {"Last change:", r.Changed.Format(time.RFC3339)},
	})
	return cmp.Or(err, printChecks(w, r.Checks))
}
