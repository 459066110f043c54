package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/backup"
	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/sops"
	"github.com/moorcd/moor/internal/words"
)

type restoreOptions struct {
	backup.Options
	kubeconfig, passphraseFile string
	identityFiles              []string
	output                     command.Output
	dryRun, yes                bool
}

func newRestoreCommand(streams Streams) *cobra.Command {
	var o restoreOptions
	cmd := &cobra.Command{
		Use:   "restore FILE",
		Short: "Bring back a backup, or an export of Argo CD, with all apps held",
		Long: `Bring back what moor backup or argocd admin export has written. FILE may be - for the standard input. It will:

  1. read the whole file, and stop if it is damaged
  2. show what would be created, changed and left, with no values, and ask, unless --yes is given
  3. hold all apps and ApplicationSets, whether or not a Moor is running
  4. create and change objects; it deletes none, and brings back no pending sync, approval or deletion

Nothing syncs by itself until 'moor recover accept'. A second run changes nothing, and completes one that was interrupted.
The exit code is 0 if all is restored, 2 if --dry-run finds something to restore, and 1 otherwise.`,
		Example: `  moor restore moor.backup --identity key.txt
  moor restore moor.backup --identity key.txt --only Secret/argocd-secret
  argocd admin export -n argocd | moor restore - --namespace moor --dry-run`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			// An unset variable of a script must not make it restore everything.
			for flag, patterns := range map[string][]string{"only": o.Only, "skip": o.Skip} {
				if cmd.Flags().Changed(flag) && len(patterns) == 0 {
					return fmt.Errorf("--%s is empty; give KIND, KIND/NAME or KIND/NAMESPACE/NAME", flag)
				}
			}
			return inOneLine(o.run(cmd.Context(), args[0], streams))
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.kubeconfig, "kubeconfig", "", "kubeconfig of the cluster (default: $KUBECONFIG, ~/.kube/config, or the pod's own)")
	flags.StringVarP(&o.Namespace, "namespace", "n", "", "control namespace to restore into (default: $MOOR_NAMESPACE, the backup's, or argocd)")
	flags.StringArrayVarP(&o.identityFiles, "identity", "i", nil, "file with a secret key of age; may be repeated")
	flags.StringVar(&o.passphraseFile, "passphrase-file", "", "file with the backup's passphrase (default: ask on the terminal, if it has one)")
	flags.StringSliceVar(&o.Only, "only", nil, "restore only KIND, KIND/NAME or KIND/NAMESPACE/NAME, with globs; may be repeated")
	flags.StringSliceVar(&o.Skip, "skip", nil, "leave out what matches, written as for --only")
	flags.BoolVar(&o.dryRun, "dry-run", false, "show the preview, and stop")
	flags.BoolVarP(&o.yes, "yes", "y", false, "do not ask")
	o.output.Bind(cmd, "text")
	return cmd
}

func (o *restoreOptions) run(ctx context.Context, name string, streams Streams) error {
	if o.Namespace = cmp.Or(o.Namespace, os.Getenv("MOOR_NAMESPACE")); o.Namespace != "" {
		if err := checkNamespace(o.Namespace); err != nil {
			return err
		}
	}
	read, err := o.read(name, streams)
	if err != nil {
		return err
	}
	config, err := command.RESTConfig(o.kubeconfig)
	if err != nil {
		return err
	}
	restore, err := backup.Plan(ctx, config, read, o.Options)
	if err != nil {
		return err
	}
	if err := o.output.Print(streams.Out, restore.Preview, func() error { return printPreview(streams.Out, &restore.Preview) }); err != nil {
		return err
	}
	writes, waits := restore.Count(backup.Create, backup.Change), restore.Count(backup.Wait)
	switch {
	case restore.Count(backup.Refused) > 0:
		return backup.ErrRefused
	case o.dryRun && writes+waits > 0:
		return errDifferences
	case writes == 0 || o.yes:
	case !command.IsTerminal(streams.In) || slices.Contains(o.inputs(name), "-"):
		return errors.New("nothing is restored, since there is no terminal to ask on; add --yes")
	case !typedYes(ctx, streams, "Restore into "+config.Host+"?"):
		return errors.New("nothing is restored")
	}
	if err := restore.Run(ctx); err != nil {
		return err
	}
	o.tell(restore, streams)
	if waits > 0 {
		return errors.New("the objects that are being deleted are not restored; run this again when they have gone")
	}
	return nil
}

// inputs returns the names of all files that are read.
func (o *restoreOptions) inputs(name string) []string {
	return append([]string{name, o.passphraseFile}, o.identityFiles...)
}

func (o *restoreOptions) read(name string, streams Streams) (*backup.Backup, error) {
	if others := slices.DeleteFunc(o.inputs(name), func(file string) bool { return file != "-" }); len(others) > 1 {
		return nil, errors.New("only one of the backup, the keys and the passphrase can come from the standard input")
	}
	var keys backup.Keys
	for _, file := range o.identityFiles {
		text, err := readKeyFile(streams, "--identity", file, "secret keys of age")
		if err != nil {
			return nil, err
		}
		parsed, err := sops.ParseIdentities(text)
		if err != nil {
			return nil, fmt.Errorf("--identity %s: %w", file, err)
		}
		keys.Identities = append(keys.Identities, parsed...)
	}
	if o.passphraseFile != "" || name != "-" && command.IsTerminal(streams.In) {
		keys.Passphrase = func() (string, error) { return passphraseIn(streams, cmp.Or(o.passphraseFile, "-")) }
	}
	if name == "-" {
		return backup.Read("the standard input", streams.In, keys)
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return backup.Read(name, file, keys)
}

func printPreview(w io.Writer, preview *backup.Preview) error {
	_, _ = fmt.Fprintf(w, "%s\n\n", plainLine(preview.Heading()))
	if rows := preview.Rows(); len(rows) > 0 {
		if err := command.Table(w, append(rows, nil)); err != nil {
			return err
		}
	}
	for _, warning := range preview.Warnings {
		_, _ = fmt.Fprintln(w, "Warning:", plainLine(warning))
	}
	_, err := fmt.Fprintln(w, preview.Summary())
	return err
}

// tell says what has been done, and what comes next.
func (o *restoreOptions) tell(restore *backup.Restore, streams Streams) {
	w := streams.Out
	if o.output.Form != "text" {
		w = streams.Err
	}
	// Without one of these, the commands would go to the server of the last login, which may be the old one.
	where := " --core"
	if o.kubeconfig != "" {
		where = " --kubeconfig '" + strings.ReplaceAll(words.Plain(o.kubeconfig), "'", `'\''`) + "'"
	}
	if restore.Namespace != defaultControlNamespace {
		where += " --control-namespace " + restore.Namespace
	}
	switch {
	case restore.Count(backup.Create, backup.Change) == 0:
		_, _ = fmt.Fprintln(w, "Nothing to restore.")
	case restore.Held == 0:
		_, _ = fmt.Fprintln(w, "Restored. There is no app to hold.")
	default:
		_, _ = fmt.Fprintf(w, "Restored. All apps and ApplicationSets are held.\n"+
			"To see what they would do, run: moor recover%[1]s\nTo let them go on, run: moor recover accept --all%[1]s\n", where)
	}
}
