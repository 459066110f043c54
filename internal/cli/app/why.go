package app

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
)

func (g *group) why() *cobra.Command {
	var output command.Output
	cmd := &cobra.Command{
		Use:   "why NAME",
		Short: "Say why an app is not Synced or not Healthy",
		Long: `Say why an app is not Synced or not Healthy: what keeps Moor from acting, which fields differ and who changed
them when, and what ails an object, down to its pod's Event.`,
		Example: "  moor app why shop",
	}
	output.Bind(cmd, "text")
	return g.onApp(cmd, func(ctx context.Context, app ref, _ []string) error {
		why, err := rpc.GetWhy.Call(ctx, g.conn, &rpc.WhyQuery{Name: app.name, AppNamespace: app.namespace})
		if err != nil {
			return err
		}
		lines := []string{why.Summary}
		for _, reason := range why.Reasons {
			lines = append(lines, "- "+reason.Text)
			for _, detail := range reason.Details {
				lines = append(lines, "    "+detail)
			}
			if reason.Next != "" {
				lines = append(lines, "    Next: "+reason.Next)
			}
		}
		return output.Print(g.Out, why, func() error { return say(g.Out, lines...) })
	})
}
