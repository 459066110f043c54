package cli

import (
	"fmt"

	"github.com/spf13/cobra"
)

// servers are the commands that need what only Unix has, such as process groups.
var servers = []string{"run", "plugin-server"}

// refuseServers makes them say so on a system that is only a client, before they touch anything.
func refuseServers(root *cobra.Command, system string) {
	if system != "windows" {
		return
	}
	for _, name := range servers {
		cmd, _, _ := root.Find([]string{name})
		cmd.PreRunE = func(*cobra.Command, []string) error {
			return fmt.Errorf("%s is a server, and does not run on Windows; use the image, Linux, macOS or WSL", cmd.CommandPath())
		}
	}
}
