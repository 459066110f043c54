package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/doctor"
)

// exitUnhealthy says that the examination was made, and a check has failed.
const exitUnhealthy = 2

type doctorOptions struct {
	doctor.Options
	output command.Output
	bundle string
}

func newDoctorCommand(streams Streams) *cobra.Command {
	var o doctorOptions
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Find what is wrong with an installation, and say how to mend it",
		Long: `Check an installation with only a kubeconfig, whether or not Moor runs:

  1. the CRDs, Moor's permissions and the settings
  2. Moor's pods, its leader, and whether a restore has put it on hold
  3. the clock, the data folder, and certificates that are about to expire
  4. each repository and cluster, hop by hop, from this machine

Each failure comes with its cause and a command. Nothing is stored in the cluster without --smoke.
The exit code is 0 if no check has failed, 2 if one has, and 1 if there is no report.`,
		Example: `  moor doctor
  moor doctor --smoke --bundle support.tar.gz
  moor doctor -o json | jq '.checks[] | select(.status == "failed")'`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Context(), streams) },
	}
	flags := cmd.Flags()
	flags.StringVar(&o.Kubeconfig, "kubeconfig", "", "kubeconfig of the cluster (default: $KUBECONFIG, ~/.kube/config, or the pod's own)")
	flags.StringVarP(&o.Namespace, "namespace", "n", "", "control namespace (default: $MOOR_NAMESPACE or argocd)")
	flags.StringVar(&o.ServiceAccount, "service-account", "", "check the permissions of this `[NAMESPACE/]NAME` (default: the account of Moor's pods, or else yours)")
	flags.StringVarP(&o.Selector, "selector", "l", doctor.DefaultSelector, "labels of Moor's pods")
	flags.StringVar(&o.DataDir, "data-dir", "", "Moor's data folder (default: that of moor run, if it exists)")
	flags.StringSliceVar(&o.Only, "only", nil, "make only these `checks`, of "+strings.Join(doctor.Names, ", "))
	flags.BoolVar(&o.ExecLogins, "exec-logins", false, "let cluster Secrets run their programs here, and use this machine's cloud identity")
	flags.BoolVar(&o.Smoke, "smoke", false, "have the running Moor sync a throw-away app to Healthy, and remove it")
	flags.DurationVar(&o.Timeout, "timeout", doctor.DefaultTimeout, "time for each check")
	flags.DurationVar(&o.SmokeTimeout, "smoke-timeout", doctor.DefaultSmokeTimeout, "time for that app to become Healthy")
	flags.StringVar(&o.bundle, "bundle", "", "also write a support bundle without secrets to this new `file`, as .tar.gz")
	o.output.Bind(cmd, "text")
	return cmd
}

func (o *doctorOptions) run(ctx context.Context, streams Streams) error {
	// What fails is in the report.
	command.SilenceKlog()
	config, err := command.RESTConfig(o.Kubeconfig)
	if err != nil {
		return err
	}
	o.Namespace = cmp.Or(o.Namespace, os.Getenv("MOOR_NAMESPACE"), "argocd")
	if cache, err := os.UserCacheDir(); err == nil && o.DataDir == "" {
		if _, err := os.Stat(dataDirIn(cache)); err == nil {
			o.DataDir = dataDirIn(cache)
		}
	}
	if o.Kubeconfig != "" {
		// The advice may be followed in another folder.
		if o.Kubeconfig, err = filepath.Abs(o.Kubeconfig); err != nil {
			return err
		}
	}
	exam, err := doctor.New(config, o.Options)
	if err != nil {
		return err
	}
	report, err := exam.Run(ctx)
	if err != nil {
		return err
	}
	if err := o.output.Print(streams.Out, report, func() error {
		_, err := io.WriteString(streams.Out, report.Text())
		return err
	}); err != nil {
		return err
	}
	if o.bundle != "" {
		if err := writeBundle(ctx, exam, report, o.bundle); err != nil {
			return fmt.Errorf("--bundle: %w", err)
		}
		_, _ = fmt.Fprintf(streams.Err, "Wrote %s. It names your apps, repositories and hosts: read it before you pass it on.\n", o.bundle)
	}
	if !report.Healthy {
		return command.Exit{Code: exitUnhealthy}
	}
	return nil
}

func dataDirIn(cache string) string { return filepath.Join(cache, "moor", "data") }

// writeBundle replaces no file, and leaves no half of one.
func writeBundle(ctx context.Context, exam *doctor.Exam, report *doctor.Report, name string) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err = cmp.Or(exam.Bundle(ctx, report, file), file.Close()); err != nil {
		_ = os.Remove(name)
	}
	return err
}
