package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/install"
	"github.com/moorcd/moor/internal/render/plugin"
)

type upgradeOptions struct {
	releaseFlags
	values             valueFlags
	request            install.Request
	keys               backupOptions
	backupDir          string
	noBackup, accepted bool
}

func newUpgradeCommand(streams Streams) *cobra.Command {
	var o upgradeOptions
	cmd := &cobra.Command{
		Use:   "upgrade",
		Short: "Change the image, the values or the chart of an installed Moor",
		Long: `Upgrade a release that moor install or helm has made, to this program's chart. It will:

  1. lay the given values over the earlier ones, and keep the image that runs unless you name another
  2. refuse a downgrade, and a CRD that would lose a field or version in use
  3. try each write in a server-side dry run, show what would change and ask
  4. save the CRDs and a backup
  5. apply the changes, and delete what the chart no longer has

With no key given, the backup is encrypted to one that is made once, in moor/backup.key of your configuration folder.

--take-over first checks as moor migrate check does. It then also scales Argo CD's controllers to zero, and ends attach mode.`,
		Example: `  moor upgrade --image registry.example.com/moor:v2 --recipients-file admins.txt
  moor upgrade -n dev --high-availability --dry-run
  moor upgrade --take-over`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd, streams) },
	}
	o.add(cmd)
	o.addWait(cmd)
	o.values.add(cmd)
	o.keys.addKeys(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&o.request.Reset, "reset-values", false, "forget the earlier values")
	flags.BoolVar(&o.request.Downgrade, "allow-downgrade", false, "allow an older image or chart; no CRD is ever downgraded")
	flags.BoolVar(&o.request.TakeOver, "take-over", false, "stop the Argo CD of the namespace, and let Moor sync its apps")
	flags.BoolVar(&o.accepted, "accept-differences", false, "take over although the check finds differences")
	flags.StringVar(&o.backupDir, "backup-dir", ".", "folder for the saved CRDs and the backup")
	flags.BoolVar(&o.noBackup, "no-backup", false, "save nothing first")
	return cmd
}

func (o *upgradeOptions) run(cmd *cobra.Command, streams Streams) (err error) {
	ctx := cmd.Context()
	if err := cmp.Or(o.check(cmd), notBlank(cmd, "backup-dir", "passphrase-file")); err != nil {
		return err
	}
	if o.request.TakeOver && cmd.Flags().Changed("attach") {
		return errors.New("--take-over ends attach mode, and so takes no --attach")
	}
	if o.request.Values, err = o.values.read(cmd, streams); err != nil {
		return err
	}
	if o.request.Target, err = o.target(); err != nil {
		return err
	}
	o.request.Upgrade = true
	p, err := install.Prepare(ctx, o.request)
	if err != nil {
		return inLines(err)
	}
	if o.request.TakeOver && p.Changes() {
		if err := o.checkTakeOver(ctx, streams); err != nil {
			return err
		}
	}
	if o.noBackup {
		return o.carryOut(ctx, streams, p, nil)
	}
	return o.carryOut(ctx, streams, p, func() error {
		if err := o.save(ctx, streams, p); err != nil {
			return inOneLine(fmt.Errorf("nothing is applied, since there is no backup: %w", err))
		}
		return nil
	})
}

func (o *upgradeOptions) checkTakeOver(ctx context.Context, streams Streams) error {
	report, err := checkMigration(ctx, o.request.Config, o.namespace, cmp.Or(os.Getenv("ARGOCD_PLUGINSOCKFILEPATH"), plugin.DefaultSocketDir))
	if err != nil {
		return inOneLine(fmt.Errorf("check the take-over: %w", err))
	}
	// The plan has that.
	report.StopArgoCD = ""
	_, _ = io.WriteString(streams.Out, report.Text()+"\n")
	switch {
	case report.CannotStart:
		return errors.New("nothing is taken over, since Moor would not start with these settings")
	case !report.Ready && !o.accepted:
		return errors.New("nothing is taken over, since Moor would not do as Argo CD does; mend the differences above, or add --accept-differences")
	}
	return nil
}

func (o *upgradeOptions) save(ctx context.Context, streams Streams, p *install.Plan) error {
	recipients, keyFile, err := o.keys.recipientsOrOwn(streams)
	if err != nil {
		return err
	}
	saved, err := p.Save(ctx, o.namespace, o.backupDir, recipients)
	if err != nil {
		return err
	}
	for _, warning := range saved.Warnings {
		_, _ = fmt.Fprintln(streams.Err, "Warning:", plainLine(warning))
	}
	if saved.CRDs != "" {
		_, _ = fmt.Fprintln(streams.Out, "Saved the CRDs in", saved.CRDs)
	}
	switch {
	case saved.Backup == "":
		_, _ = fmt.Fprintf(streams.Out, "Namespace %s has nothing to back up\n", o.namespace)
	case keyFile != "":
		_, _ = fmt.Fprintf(streams.Out, "Saved a backup in %s, which only the key in %s opens\n", saved.Backup, keyFile)
	default:
		_, _ = fmt.Fprintln(streams.Out, "Saved a backup in", saved.Backup)
	}
	return nil
}
