package appset

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/words"
)

func (c *commands) delete() *cobra.Command {
	var yes, await bool
	cmd := &cobra.Command{
		Use: "delete NAME...", Short: "Delete ApplicationSets, and so their apps and the apps' objects", Args: cobra.MinimumNArgs(1), ValidArgsFunction: c.complete,
		Example: "  moor appset delete shop\n  moor appset delete team-a/shop --yes --wait",
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			for _, name := range args {
				sure := yes
				if !sure {
					if sure, err = c.Confirm(fmt.Sprintf("Delete '%s' and all its apps?", words.Plain(name))); err != nil {
						return err
					}
				}
				if !sure {
					c.say("The command to delete '%s' was cancelled.", name)
					continue
				}
				if _, err = rpc.DeleteSet.Call(cmd.Context(), c, c.query(name)); err == nil && await {
					err = c.awaitGone(cmd.Context(), c.query(name))
				}
				if err != nil {
					return err
				}
				c.say("applicationset '%s' deleted", name)
			}
			return nil
		},
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	cmd.Flags().BoolVar(&await, "wait", false, "wait until each set has gone")
	return cmd
}

// awaitGone polls, since a watch says nothing of a set that has gone before it starts. A missing set may be refused as a forbidden one.
func (c *commands) awaitGone(ctx context.Context, query *rpc.SetQuery) error {
	return wait.PollUntilContextCancel(ctx, 500*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		set, err := rpc.GetSet.Call(ctx, c, query)
		if code := rpc.CodeOf(err); code == rpc.NotFound || code == rpc.PermissionDenied {
			return true, nil
		}
		return err == nil && set.DeletionTimestamp == nil, err
	})
}
