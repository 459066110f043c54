package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/rest"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/doctor/migrate"
	"github.com/moorcd/moor/internal/render/plugin"
)

type migrateCheckOptions struct{ kubeconfig, namespace, output, pluginDir string }

func newMigrateCommand(streams Streams) *cobra.Command {
	var o migrateCheckOptions
	check := &cobra.Command{
		Use:   "check",
		Short: "Say what Moor would do in an Argo CD namespace",
		Long: `Read an Argo CD namespace and say what would happen if Moor took over. It lists:

  1. for each app, whether Moor renders it, what it would change or prune, and whether a sync would start at once
  2. for each ApplicationSet, the apps that Moor would create, change or delete
  3. the settings that Moor does not honour, those that it does not need, and bad values

Nothing is written. Each object is tried in a server-side dry run, which stores nothing but needs the right to patch it.
The exit code is 0 if Moor is ready to take over, 2 if there are differences, and 1 if the check could not be made.`,
		Example: "  moor migrate check\n  moor migrate check -n gitops -o json | jq '.apps[] | select(.syncsAtOnce) | .name'",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Context(), streams) },
	}
	flags := check.Flags()
	flags.StringVar(&o.kubeconfig, "kubeconfig", "", "kubeconfig of the cluster (default: $KUBECONFIG, ~/.kube/config, or the pod's own)")
	flags.StringVarP(&o.namespace, "namespace", "n", "argocd", "Argo CD's namespace")
	flags.StringVarP(&o.output, "output", "o", "text", "text or json")
	flags.StringVar(&o.pluginDir, "plugin-dir", cmp.Or(os.Getenv("ARGOCD_PLUGINSOCKFILEPATH"), plugin.DefaultSocketDir), "folder of the plugins' sockets")
	cmd := &cobra.Command{
		Use:   "migrate",
		Short: "Move from Argo CD to Moor",
		Args:  cobra.NoArgs,
		// Exit code 0 means ready, so a misspelt command must not end with it.
		RunE: func(cmd *cobra.Command, _ []string) error {
			return fmt.Errorf("name a command, as in '%s check'", cmd.CommandPath())
		},
	}
	cmd.AddCommand(check)
	return cmd
}

func (o migrateCheckOptions) run(ctx context.Context, streams Streams) error {
	if o.output = strings.ToLower(o.output); o.output != "text" && o.output != "json" {
		return fmt.Errorf("--output: %q is neither text nor json", o.output)
	}
	if len(validation.IsDNS1123Label(o.namespace)) > 0 {
		return fmt.Errorf("--namespace: %q is not the name of a namespace", o.namespace)
	}
	config, err := command.RESTConfig(o.kubeconfig)
	if err != nil {
		return err
	}
	report, err := checkMigration(ctx, config, o.namespace, o.pluginDir)
	if err != nil {
		return err
	}
	if o.output == "json" {
		encoder := json.NewEncoder(streams.Out)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		err = encoder.Encode(report)
	} else {
		_, err = io.WriteString(streams.Out, report.Text())
	}
	if err == nil && !report.Ready {
		return errDifferences
	}
	return err
}

func checkMigration(ctx context.Context, config *rest.Config, namespace, pluginDir string) (*migrate.Report, error) {
	// What fails is in the report.
	command.SilenceKlog()
	dir, err := os.MkdirTemp("", "moor-migrate-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	sources := pipeline.NewSources(dir, pluginDir)
	defer sources.Close()
	return migrate.Check(ctx, config, namespace, sources)
}
