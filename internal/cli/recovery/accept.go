package recovery

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/guard"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/words"
)

func (c *commands) accept() *cobra.Command {
	var all, yes bool
	cmd := &cobra.Command{
		Use:   "accept (--all | APP... | --appset NAME)",
		Short: "Release held apps and ApplicationSets, as they are now",
		Long: `Release held apps and ApplicationSets, so that Moor acts on them as they are now. It undoes no rewind.

1. It says what that will do, and lists all that would be deleted.
2. On a terminal it asks. Elsewhere it needs --yes if anything would be deleted, or could not be planned.
3. It releases all that it has listed, or nothing.

Sync windows, policies and the guard against mass deletion still apply afterwards.
The exit code is 3 if it refuses or you decline, and 1 for an error.`,
		Example: `  moor recover accept shop payments
  moor recover accept --appset teams
  moor recover accept --all --yes`,
		RunE: func(cmd *cobra.Command, apps []string) error {
			switch named := len(apps)+len(c.sets) > 0; {
			case all && named:
				return errors.New("give names or --all, not both")
			case !all && !named:
				return errors.New("name the apps to accept, give sets with --appset, or give --all; 'moor recover' lists what is held")
			}
			return c.release(cmd.Context(), apps, yes)
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "accept all that you may see, except what is about to resume by itself")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask, even if something would be deleted")
	return cmd
}

func (c *commands) release(ctx context.Context, apps []string, yes bool) error {
	found, err := rpc.GetRecovery.Call(ctx, c, &rpc.RecoveryQuery{Apps: apps, Sets: c.sets, Plans: true})
	if err != nil {
		return ownCode(err)
	}
	if found.Restore != nil && found.Restore.Pending != "" {
		return refusal("nothing can be accepted yet: " + found.Restore.Pending)
	}
	var p page
	held, resuming := choose(found.Items, len(apps)+len(c.sets) > 0)
	if resuming > 0 {
		p.line(0, "%d unchanged, and left to resume without help.", resuming)
	}
	if len(held) == 0 {
		p.line(0, "Nothing to accept. %s", remaining(resuming+found.OthersHeld))
		return p.flush(c.Out)
	}
	p.consequences(held)
	if err := p.flush(c.Out); err != nil {
		return err
	}
	if err := c.agree(held, yes); err != nil {
		return err
	}
	request := &rpc.RecoveryAcceptRequest{Restore: found.Restore.ID}
	for _, item := range held {
		if item.Kind == guard.Set {
			request.Sets = append(request.Sets, nameOf(item))
		} else {
			request.Apps = append(request.Apps, nameOf(item))
		}
	}
	accepted, err := rpc.AcceptRecovery.Call(ctx, c, request)
	if err != nil {
		return ownCode(err)
	}
	p.line(0, "Accepted %d. %s", len(accepted.Released), remaining(accepted.StillHeld))
	return p.flush(c.Out)
}

// choose returns the items to accept. Unless they were named, it leaves and counts those that are about to resume: only
// then does an app's status learn from the witness which hooks have run.
func choose(items []rpc.RecoveryItem, named bool) (held []rpc.RecoveryItem, resuming int) {
	for _, item := range items {
		switch {
		case !item.Held:
		case !named && item.State == string(guard.Matched):
			resuming++
		default:
			held = append(held, item)
		}
	}
	return held, resuming
}

func (c *commands) agree(held []rpc.RecoveryItem, yes bool) error {
	if yes {
		return nil
	}
	if !command.IsTerminal(c.In) && slices.ContainsFunc(held, mayDelete) {
		return refusal("nothing is accepted, since that may delete objects; to go ahead, add --yes")
	}
	agreed, err := c.Confirm("Accept?")
	if err == nil && !agreed {
		return refusal("nothing is accepted")
	}
	return err
}

func mayDelete(item rpc.RecoveryItem) bool {
	return len(item.Effect.Deletions) > 0 || item.Effect.Unknown != ""
}

func refusal(text string) error {
	return command.Exit{Code: exitRefused, Err: errors.New(words.Plain(text))}
}
