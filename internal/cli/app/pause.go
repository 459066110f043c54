package app

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/rpc"
)

func (g *group) pause() *cobra.Command {
	var request rpc.ApplicationPauseRequest
	cmd := &cobra.Command{
		Use:   "pause NAME --reason TEXT",
		Short: "Keep Moor from changing an app's objects",
		Long: `Keep Moor from syncing, healing, pruning or deleting an app's objects, until it is resumed.

The app's status is still reported. A sync that is running stops before its next wave.
Neither a parent app nor an ApplicationSet undoes a pause.`,
		Example: "  moor app pause shop --reason 'scaled up by hand for the sale' --until 4h",
	}
	cmd.Flags().StringVar(&request.Reason, "reason", "", "why, for those who find the app paused")
	cmd.Flags().StringVar(&request.Until, "until", "", "when the pause ends by itself: a length such as 90m, or a time such as 2027-03-01T18:00:00Z")
	return g.onApp(cmd, func(ctx context.Context, app ref, _ []string) error {
		if strings.TrimSpace(request.Reason) == "" {
			return errors.New("say why with --reason")
		}
		request.Name, request.AppNamespace = app.name, app.namespace
		state, err := rpc.PauseApplication.Call(ctx, g.conn, &request)
		if err != nil {
			return ownCodes(err)
		}
		end := "you run: moor app resume " + ref{state.AppNamespace, state.Name}.String()
		if state.Pause != nil && state.Pause.Until != nil {
			end = state.Pause.Until.UTC().Format(time.RFC3339)
		}
		return say(g.Out, fmt.Sprintf("App %s is paused until %s", app.name, end))
	})
}

func (g *group) resume() *cobra.Command {
	return g.onApp(&cobra.Command{
		Use:     "resume NAME",
		Short:   "End an app's pause, and lift the pin of a rollback",
		Example: "  moor app resume shop",
	}, func(ctx context.Context, app ref, _ []string) error {
		ended, err := rpc.ResumeApplication.Call(ctx, g.conn, app.request())
		if err != nil {
			return ownCodes(err)
		}
		outcome := "was not paused"
		if ended.Pin != nil {
			outcome = fmt.Sprintf("is resumed, and no longer pinned to entry %d of its history", ended.Pin.HistoryID)
		} else if ended.Pause != nil {
			outcome = "is resumed"
		}
		return say(g.Out, fmt.Sprintf("App %s %s", app.name, outcome))
	})
}
