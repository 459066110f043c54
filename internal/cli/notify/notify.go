// Package notify holds the commands on notifications.
package notify

import (
	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/cli/command"
)

// Command returns "moor notify".
func Command(client *command.Client) *cobra.Command {
	return client.Bind(command.Group("notify", "Try notifications", newTestCommand(client)))
}
