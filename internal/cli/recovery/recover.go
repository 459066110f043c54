// Package recovery holds moor recover.
package recovery

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/words"
)

type commands struct {
	*command.Client
	sets []string
}

// Command returns moor recover.
func Command(client *command.Client) *cobra.Command {
	var (
		output command.Output
		brief  bool
	)
	c := &commands{Client: client}
	cmd := &cobra.Command{
		Use:   "recover [APP...]",
		Short: "Report what a restore of etcd or of a backup has done, and what is held",
		Long: `Report what the last restore has done. It changes nothing.

It lists what was rewound, what came back and what was lost, what was voided and what has resumed.
For each held app and ApplicationSet it shows what 'moor recover accept' would do, with the plan.
It warns if Moor has no witness, without which a restore cannot be proved.

An app or a set is NAME or NAMESPACE/NAME. With names, the report keeps to those.`,
		Example: `  moor recover
  moor recover shop --appset teams
  moor recover --brief -o json`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, apps []string) error {
			found, err := rpc.GetRecovery.Call(cmd.Context(), c, &rpc.RecoveryQuery{Apps: apps, Sets: c.sets, Plans: !brief})
			if err != nil {
				return ownCode(err)
			}
			return output.Print(c.Out, found, func() error { return printReport(c.Out, found) })
		},
	}
	output.Bind(cmd, "text")
	cmd.Flags().BoolVar(&brief, "brief", false, "leave out the plans, for which each held app is rendered")
	cmd.PersistentFlags().StringSliceVar(&c.sets, "appset", nil, "an ApplicationSet; may be repeated")
	cmd.AddCommand(c.accept())
	return client.BindNamespace(client.Bind(cmd))
}

const exitRefused = 3

// ownCode gives a failed call the exit code of the commands that are Moor's own: 3 for a refusal, and else 1.
func ownCode(err error) error {
	exit := command.Exit{Code: 1, Err: errors.New(words.Plain(err.Error()))}
	if rpc.CodeOf(err) == rpc.FailedPrecondition {
		exit.Code = exitRefused
	}
	return exit
}
