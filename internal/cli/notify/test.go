package notify

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/words"
)

func newTestCommand(client *command.Client) *cobra.Command {
	var request rpc.NotificationTrialRequest
	var output command.Output
	cmd := &cobra.Command{
		Use:   "test APP",
		Short: "Show what an app's notifications would say, or send one",
		Long: `Try the configuration of notifications on an app as it is now:

  1. List the faults in argocd-notifications-cm and in the app's subscriptions.
  2. Say for each subscription whether its condition holds, and whether it was sent before.
  3. Print the messages that hold, or all those of --trigger, with secrets masked.
  4. With --send, deliver those of --trigger, whether or not they hold. They are not recorded as sent.

It exits with 1 if a message cannot be made or sent.`,
		Example: `  moor notify test shop
  moor notify test shop --trigger on-sync-failed --recipient slack:releases --send`,
		Args: cobra.ExactArgs(1),
		ValidArgsFunction: func(cmd *cobra.Command, args []string, _ string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
			if apps, err := rpc.ListApplications.Call(cmd.Context(), client, &rpc.ApplicationQuery{}); err == nil && len(args) == 0 {
				for i := range apps.Items {
					names = append(names, apps.Items[i].Name)
				}
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Name = args[0]
			if namespace, name, qualified := strings.Cut(args[0], "/"); qualified {
				request.AppNamespace, request.Name = namespace, name
			}
			trial, err := rpc.TryNotification.Call(cmd.Context(), client, &request)
			if err != nil {
				return err
			}
			if err := output.Print(client.Out, trial, func() error { return printTrial(client.Out, trial) }); err != nil {
				return err
			}
			if slices.ContainsFunc(trial.Messages, func(m rpc.TriedNotification) bool { return m.Error != "" }) {
				return errors.New("a message could not be made or sent")
			}
			return nil
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&request.Trigger, "trigger", "", "try only this trigger")
	flags.StringVar(&request.Recipient, "recipient", "", "SERVICE or SERVICE:RECIPIENT, in place of the app's subscriptions")
	flags.BoolVar(&request.Send, "send", false, "deliver the messages of --trigger")
	output.Bind(cmd, "text")
	// It fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("trigger", func(cmd *cobra.Command, _ []string, _ string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
		if triggers, err := rpc.ListNotificationTriggers.Call(cmd.Context(), client, &rpc.Empty{}); err == nil {
			for _, trigger := range triggers.Items {
				names = append(names, trigger.Name)
			}
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	})
	return cmd
}

func printTrial(w io.Writer, trial *rpc.NotificationTrial) error {
	var out strings.Builder
	say := func(indent, text string) { out.WriteString(indent + words.Plain(text) + "\n") }
	for _, problem := range trial.Problems {
		say("problem: ", problem)
	}
	if len(trial.Messages) == 0 {
		say("", "The app has no subscription that can be used.")
	}
	for _, m := range trial.Messages {
		say("", fmt.Sprintf("%s to %s: %s", m.Trigger, m.Recipient, standing(m)))
		for _, path := range slices.Sorted(maps.Keys(m.Fields)) {
			say("  ", path+":")
			for line := range strings.SplitSeq(strings.TrimSpace(m.Fields[path]), "\n") {
				say("    ", line)
			}
		}
		if m.Sent {
			say("  ", "sent")
		} else if m.Error != "" {
			say("  error: ", m.Error)
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func standing(m rpc.TriedNotification) string {
	state := "does not hold"
	if m.Recorded {
		state = "holds, and was sent before"
	} else if m.Holds {
		state = "holds"
	}
	if m.Remark != "" {
		return state + " (" + m.Remark + ")"
	}
	return state
}
