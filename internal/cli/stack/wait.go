package stack

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/words"
)

func newRefresh(client *command.Client) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "refresh NAME",
		Short: "Have a stack look at Git, preview again and compare its real resources",
		Long: `Have the controller look at Git, preview the stack again and compare its real resources with the program.

What it finds passes the gate as any plan does. To see how that ends, run moor stack wait.`,
		Example: "  moor stack refresh network && moor stack wait network",
	}
	return onStack(client, cmd, func(cmd *cobra.Command, ref *rpc.StackRef) error {
		stack, err := rpc.RefreshStack.Call(cmd.Context(), client, ref)
		if err == nil {
			_, err = fmt.Fprintf(client.Out, "Stack %s will be refreshed\n", stack.Name)
		}
		return err
	})
}

func newWait(client *command.Client) *cobra.Command {
	var timeout time.Duration
	cmd := &cobra.Command{
		Use:   "wait NAME",
		Short: "Wait until a stack is ready, or needs a person",
		Long: `Wait until a stack is ready, or needs a person. It goes by the commit that the controller knows, so after a push, refresh first.

The exit code is 0 if it is ready, 2 if a plan needs approval, 3 if it is denied or suspended, and 1 for a failure.`,
		Example: "  moor stack wait network --timeout 20m",
	}
	cmd.Flags().DurationVar(&timeout, "timeout", 0, "how long to wait; 0 for no limit")
	return onStack(client, cmd, func(cmd *cobra.Command, ref *rpc.StackRef) error {
		ctx := cmd.Context()
		if timeout < 0 {
			return errors.New("--timeout is negative")
		} else if timeout > 0 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeoutCause(ctx, timeout, fmt.Errorf("the --timeout of %s has passed", timeout))
			defer cancel()
		}
		for said := ""; ; {
			stack, err := rpc.GetStack.Call(ctx, client, ref)
			if err != nil {
				return errors.Join(context.Cause(ctx), err)
			}
			line := words.Plain(string(stack.Status.Phase) + " " + stack.Status.Message)
			if code, ended := outcome(stack); ended && code != 0 {
				return command.Exit{Code: code, Err: errors.New(words.Plain(stack.Status.Message))}
			} else if ended {
				_, err := fmt.Fprintf(client.Out, "Stack %s is ready\n", stack.Name)
				return err
			}
			if line != said {
				said = line
				_, _ = fmt.Fprintln(client.Err, line)
			}
			select {
			case <-ctx.Done():
				return context.Cause(ctx)
			case <-time.After(time.Second):
			}
		}
	})
}

// outcome returns the exit code for a stack that does nothing more by itself for now.
func outcome(stack *moor.Stack) (code int, ended bool) {
	status := &stack.Status
	switch {
	case status.ObservedGeneration != stack.Generation:
	case status.Phase == moor.StackSuspended:
		return exitRefused, true
	case status.Refreshed != stack.Annotations[moor.StackRefresh]:
	case stack.AwaitsApproval():
		return exitChanges, true
	case status.Phase == moor.StackDenied:
		return exitRefused, true
	case status.Phase == moor.StackFailed:
		return 1, true
	case status.Phase == moor.StackReady:
		return 0, true
	}
	return 0, false
}
