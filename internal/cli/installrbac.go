package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/moorcd/moor/internal/install"
	"github.com/moorcd/moor/internal/install/rights"
	"github.com/moorcd/moor/internal/manifest"
)

type installRBACOptions struct {
	planFlags
	namespaces      []string
	account, output string
}

func newInstallRBACCommand(streams Streams) *cobra.Command {
	var o installRBACOptions
	cmd := &cobra.Command{
		Use:   "rbac [NAME...] [-f FILE]...",
		Short: "Print the least permissions for some apps",
		Long: `Render some apps, as moor plan does, and print the permissions that Moor needs for them and no more:

  1. to watch, write and delete the kinds that they deploy, those of hooks included
  2. to prune what they have deployed before
  3. to escalate the roles that they define, and to bind those that they bind
  4. to show their trees, events and logs

The roles also cover the control namespace, and are for a Moor installed with rbac.create=false.
The values are for the chart's own roles, which have one list of rules for all namespaces. Nothing is written to the cluster.`,
		Example: `  moor install rbac shop billing | kubectl apply -f -
  moor install rbac -f apps/ --namespaces shop,billing -o values > rights.yaml`,
		RunE: func(cmd *cobra.Command, names []string) error { return inOneLine(o.run(cmd, names, streams)) },
	}
	o.addSources(cmd)
	flags := cmd.Flags()
	flags.StringSliceVar(&o.namespaces, "namespaces", nil, "the namespaces that Moor will be limited to (default: those that it is limited to now, if any)")
	flags.StringVar(&o.account, "service-account", "", "Moor's account, as NAME in the control namespace or as NAMESPACE/NAME (default: that of the release, or else moor)")
	flags.StringVarP(&o.output, "output", "o", "roles", "roles, or values for the chart")
	return cmd
}

func (o *installRBACOptions) run(cmd *cobra.Command, names []string, streams Streams) error {
	if o.output = strings.ToLower(strings.TrimSpace(o.output)); o.output != "roles" && o.output != "values" {
		return fmt.Errorf("--output: %q is neither roles nor values", o.output)
	}
	for i, name := range o.namespaces {
		if o.namespaces[i] = strings.TrimSpace(name); len(validation.IsDNS1123Label(o.namespaces[i])) > 0 {
			return fmt.Errorf("--namespaces: %q is not the name of a namespace", name)
		}
	}
	if cmd.Flags().Changed("namespaces") && len(o.namespaces) == 0 {
		return errors.New("--namespaces is empty")
	}
	holder := rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Name: o.account}
	if namespace, name, qualified := strings.Cut(o.account, "/"); qualified {
		holder.Namespace, holder.Name = namespace, name
	}
	if cmd.Flags().Changed("service-account") && len(validation.IsDNS1123Subdomain(holder.Name))+len(validation.IsDNS1123Label(cmp.Or(holder.Namespace, "any"))) > 0 {
		return fmt.Errorf("--service-account: %q is neither NAME nor NAMESPACE/NAME", o.account)
	}
	r, own, err := o.rights(cmd, names, streams)
	if err != nil {
		return err
	}
	var text []byte
	if holder.Namespace, holder.Name = cmp.Or(holder.Namespace, own.Namespace), cmp.Or(holder.Name, own.Name, install.DefaultRelease); o.output == "values" {
		text, err = r.Values()
	} else {
		text, err = r.Roles("moor:"+own.Namespace+":least", holder)
	}
	if err != nil {
		return err
	}
	for _, note := range r.Notes {
		_, _ = fmt.Fprintln(streams.Err, "Note:", plainLine(note))
	}
	_, err = streams.Out.Write(text)
	return err
}

// rights also returns the account of the release, which is in the control namespace and has no name if none is known.
func (o *installRBACOptions) rights(cmd *cobra.Command, names []string, streams Streams) (*rights.Rights, rbacv1.Subject, error) {
	var own rbacv1.Subject
	ctx := cmd.Context()
	request, err := o.request(cmd, streams)
	if err != nil {
		return nil, own, err
	}
	if request.Names = names; len(names)+len(request.Input.Apps)+len(request.Input.Sets) == 0 {
		return nil, own, o.nothingToPlan("name an app of the cluster, or give a file with -f")
	}
	session, err := o.open(ctx, &request, request.Input.Namespace(), streams)
	if err != nil {
		return nil, own, err
	}
	defer session.Close()
	looks, err := session.Looks(ctx, request)
	if err != nil {
		return nil, own, err
	} else if len(looks) == 0 {
		return nil, own, errors.New("these ApplicationSets generate no app")
	}
	r, local, err := install.RightsFor(ctx, looks, o.namespaces)
	switch own.Namespace = session.Plane.Namespace; {
	case err != nil:
	case local && o.output == "roles":
		own.Name, err = install.AllowRelease(ctx, r, install.Target{Config: session.Plane.Config, Namespace: own.Namespace})
		if err = cmp.Or(err, install.AllowControl(r, own.Namespace)); own.Name+o.account == "" {
			r.Notes = append(r.Notes, "no release was found, so these are for the account "+install.DefaultRelease+"; name another with --service-account")
		}
	case !local && o.output == "values":
		err = errors.New("these apps deploy to another cluster, where the chart grants nothing; print the roles instead")
	case !local:
		r.Notes = append(r.Notes, "these are for the cluster "+manifest.RedactURL(looks[0].Pass.Destination.Server)+"; name its login with --service-account")
	}
	return r, own, err
}
