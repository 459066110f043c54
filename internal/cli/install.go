package cli

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/install"
)

type installOptions struct {
	crdsOnly, print bool
}

func newInstallCommand(streams Streams) *cobra.Command {
	var options installOptions
	cmd := &cobra.Command{
		Use:   "install --crds-only --print",
		Short: "Print the CRDs that Moor needs",
		Long: `Print the CustomResourceDefinitions of Application, AppProject, ApplicationSet and ApplicationState.

Apply them with --server-side: that of ApplicationSet is too large for a client-side apply.`,
		Example: "  moor install --crds-only --print | kubectl apply --server-side -f -",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return options.run(streams.Out) },
	}
	cmd.Flags().BoolVar(&options.crdsOnly, "crds-only", false, "only the CustomResourceDefinitions (required)")
	cmd.Flags().BoolVar(&options.print, "print", false, "write the manifests to standard output (required)")
	return cmd
}

func (o installOptions) run(out io.Writer) error {
	if !o.crdsOnly || !o.print {
		return errors.New("install only supports printing the CRDs: moor install --crds-only --print | kubectl apply --server-side -f -")
	}
	crds, err := install.CRDs()
	if err != nil {
		return err
	}
	_, err = out.Write(crds)
	return err
}
