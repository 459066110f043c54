package cli

import (
	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/install"
)

func newUninstallCommand(streams Streams) *cobra.Command {
	var o releaseFlags
	cmd := &cobra.Command{
		Use:   "uninstall",
		Short: "Take Moor out of a cluster, and leave all that it deployed",
		Long: `Delete the objects of Moor's release, after showing them and asking: its pods, Services, account and roles.

The apps and all that they deploy stay, and so do the projects, the CRDs, the namespace, the settings, the credentials
and the claims. A new moor install carries on with them.`,
		Example: "  moor uninstall -n dev",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := o.check(cmd); err != nil {
				return err
			}
			target, err := o.target()
			if err != nil {
				return err
			}
			p, err := install.PlanRemoval(cmd.Context(), target)
			if err != nil {
				return inLines(err)
			}
			return o.carryOut(cmd.Context(), streams, p, nil)
		},
	}
	o.add(cmd)
	return cmd
}
