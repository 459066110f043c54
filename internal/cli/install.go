package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/install"
)

type installOptions struct {
	releaseFlags
	values          valueFlags
	crdsOnly, print bool
}

func newInstallCommand(streams Streams) *cobra.Command {
	var o installOptions
	cmd := &cobra.Command{
		Use:   "install --image REF",
		Short: "Install Moor in a cluster",
		Long: `Install Moor's Helm chart, which is built in. It will:

  1. check the values against the chart's schema
  2. create the CRDs that are missing, and leave those of an Argo CD or of a newer Moor alone
  3. refuse objects that belong to something else, and an installationID that another Moor has
  4. try each write in a server-side dry run, show the plan and ask
  5. apply it, and keep the record that Helm would, so that helm can follow

--print asks no cluster, and so leaves out the CRDs. With --crds-only it prints those and nothing else:
apply them with --server-side, and not over an Argo CD's.`,
		Example: `  moor install --image registry.example.com/moor:v1
  moor install -n dev --namespaces shop,billing --headless -f values.yaml
  moor install --image registry.example.com/moor:v1 --agent-token-file - --attach --yes
  moor install --crds-only --print | kubectl apply --server-side -f -`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd, streams) },
	}
	o.add(cmd)
	o.addWait(cmd)
	o.values.add(cmd)
	cmd.Flags().BoolVar(&o.crdsOnly, "crds-only", false, "only the CustomResourceDefinitions")
	cmd.Flags().BoolVar(&o.print, "print", false, "write the manifests to standard output, Secrets included, and apply nothing")
	cmd.AddCommand(newInstallRBACCommand(streams))
	return cmd
}

func (o *installOptions) run(cmd *cobra.Command, streams Streams) error {
	ctx := cmd.Context()
	if o.crdsOnly && o.print {
		crds, err := install.CRDs()
		if err == nil {
			_, err = streams.Out.Write(crds)
		}
		return err
	}
	if err := o.check(cmd); err != nil {
		return err
	}
	values, err := o.values.read(cmd, streams)
	if err != nil {
		return err
	}
	if o.print {
		text, err := install.Print(ctx, o.namespace, o.name, values)
		if err != nil {
			return inLines(err)
		}
		_, _ = fmt.Fprintln(streams.Err, "Note: the namespace and the CRDs are not in this; moor install --crds-only adds the CRDs that a cluster lacks")
		_, err = io.WriteString(streams.Out, text)
		return err
	}
	if o.crdsOnly && (len(values) > 0 || o.wait) {
		return errors.New("--crds-only takes no values, and has no pod to wait for")
	}
	target, err := o.target()
	if err != nil {
		return err
	}
	var p *install.Plan
	if o.crdsOnly {
		p, err = install.PlanCRDs(ctx, target.Config)
	} else {
		p, err = install.Prepare(ctx, install.Request{Target: target, Values: values})
	}
	if err != nil {
		return inLines(err)
	}
	return o.carryOut(ctx, streams, p, nil)
}
