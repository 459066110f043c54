package proj

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/rpc"
)

func (c commands) delete() *cobra.Command {
	return c.leaf("delete PROJECT...", "Delete projects that no app uses", "delete shop", func(ctx context.Context, args []string) error {
		for _, name := range args {
			if _, err := rpc.DeleteProject.Call(ctx, c, &rpc.ProjectQuery{Name: name}); err != nil {
				return err
			}
			if err := c.say(fmt.Sprintf("Project '%s' deleted", name)); err != nil {
				return err
			}
		}
		return nil
	})
}
