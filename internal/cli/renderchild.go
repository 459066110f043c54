package cli

import (
	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/render"
	"github.com/moorcd/moor/internal/render/child"
)

func newRenderChildCommand() *cobra.Command {
	return &cobra.Command{
		Use:    render.ChildCommand,
		Short:  "Render sources for the Moor process that started this one",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE:   func(*cobra.Command, []string) error { return child.Serve(child.Render) },
	}
}
