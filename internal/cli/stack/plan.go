package stack

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/plan/report"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/words"
)

// The exit codes, which are those of moor plan.
const exitChanges, exitRefused = 2, 3

func newPlan(client *command.Client) *cobra.Command {
	var output command.Output
	cmd := &cobra.Command{
		Use:   "plan NAME",
		Short: "Show the plan of a stack that waits, or else its last one",
		Long: `Show the controller's plan of a stack, what policies say of it, and the digest that an approval names. It runs nothing.

To preview a program on this machine, use moor plan stack:NAME.
The exit code is 0 if no plan waits, 2 if one does, 3 if that is denied and 1 for an error.`,
		Example: "  moor stack plan network -o markdown",
	}
	output.Bind(cmd, "text", "markdown", "mermaid")
	return onStack(client, cmd, func(cmd *cobra.Command, ref *rpc.StackRef) error {
		stack, err := rpc.GetStack.Call(cmd.Context(), client, ref)
		if err != nil {
			return err
		}
		document, err := rpc.GetStackPlan.Call(cmd.Context(), client, ref)
		if err != nil {
			return err
		} else if len(document.Apps) == 0 {
			return fmt.Errorf("stack %s has no plan yet: %s", stack.Name, words.Plain(stack.Status.Message))
		}
		switch output.Form {
		case "json":
			err = document.JSON(client.Out)
		case "markdown":
			err = document.Markdown(client.Out)
		case "mermaid":
			err = document.Mermaid(client.Out)
		default:
			err = output.Print(client.Out, document, func() error { return document.Text(client.Out, report.TextOptions{}) })
		}
		switch waiting := stack.Status.Plan; {
		case err != nil:
			return err
		case waiting == nil || waiting.Digest != document.Apps[0].Digest:
			_, err = fmt.Fprintln(client.Err, "Note: no plan waits, and this was the last. The stack is", stack.Status.Phase)
			return err
		case document.Outcome == report.Denied:
			return command.Exit{Code: exitRefused, Err: fmt.Errorf("the plan of stack %s is denied", stack.Name)}
		}
		return command.Exit{Code: exitChanges}
	})
}

func newApprove(client *command.Client) *cobra.Command {
	var digest string
	cmd := &cobra.Command{
		Use:   "approve NAME --digest DIGEST",
		Short: "Approve a stack's plan",
		Long: `Approve one plan of a stack, once. Another program, configuration or state needs another approval.

The digest that moor plan prints may be approved before the controller has made that plan.`,
		Example: "  moor stack plan network\n  moor stack approve network --digest 9f2c...",
	}
	cmd.Flags().StringVar(&digest, "digest", "", "digest of the plan, from moor stack plan or moor plan")
	return onStack(client, cmd, func(cmd *cobra.Command, ref *rpc.StackRef) error {
		if strings.TrimSpace(digest) == "" {
			return fmt.Errorf("nothing is approved; give --digest, which this shows with the plan: moor stack plan %s", words.Plain(ref.Name))
		}
		stack, err := rpc.ApproveStack.Call(cmd.Context(), client, &rpc.StackApproveRequest{StackRef: *ref, Digest: digest})
		if err != nil {
			return err
		}
		switch waiting := stack.Status.Plan; {
		case waiting == nil:
			_, err = fmt.Fprintf(client.Out, "Approved. No plan of stack %s waits now; the next one with this digest will run\n", stack.Name)
		case !strings.EqualFold(waiting.Digest, strings.TrimSpace(digest)):
			err = fmt.Errorf("the approval is recorded, but the plan that waits is another, %s, and goes on waiting", words.Plain(waiting.Digest))
		default:
			_, err = fmt.Fprintf(client.Out, "The plan of stack %s is approved\n", stack.Name)
		}
		return err
	})
}
