package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"

	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/words"
)

// exitUsage keeps a mistake from looking like a difference, whose code is 1.
const exitUsage = 2

func (g *group) diff() *cobra.Command {
	var (
		refresh   refreshFlags
		revisions revisionPick
		local     localFiles
		output    command.Output
		fails     bool
		code      uint8
	)
	cmd := &cobra.Command{
		Use:   "diff NAME",
		Short: "Show how an app's objects differ from Git",
		Long: `Show the fields in which an app's objects differ from Git: - is the cluster, and + is Git.

It is the comparison that decides the app's sync status. Secret values are masked.
With --local it sends files of this machine to be rendered, and compares those; of a clone, all that Git does not ignore.
The exit code is 0 for no difference, 1 for a difference, 2 for bad usage and 20 if a call fails.`,
		Example: `  moor app diff shop
  moor app diff shop --revision my-branch --exit-code=false
  moor app diff shop --local .`,
	}
	refresh.bind(cmd)
	revisions.bind(cmd)
	local.bind(cmd)
	output.Bind(cmd, "text")
	flags := cmd.Flags()
	flags.BoolVar(&fails, "exit-code", true, "end with --diff-exit-code if there is a difference")
	flags.Uint8Var(&code, "diff-exit-code", 1, "exit `code` for a difference")
	flags.Bool("server-side-diff", true, "")
	flags.Lookup("server-side-diff").Hidden = true // Each difference is confirmed by the API server.
	g.onApp(cmd, func(ctx context.Context, name ref, _ []string) error {
		if flags.Changed("local") && (local.dir == "" || revisions.given()) {
			return errors.New("--local needs a folder, and takes no revision")
		}
		if g.client.Local() {
			// This process has no cache, so it compares with the newest commit, and needs no controller.
			refresh = refreshFlags{}
		}
		app, err := g.read(ctx, name, refresh)
		if err != nil {
			return err
		}
		at, err := revisions.in(&app.Spec)
		if err != nil {
			return err
		}
		var found *rpc.Diff
		if local.dir != "" {
			found, err = g.diffLocal(ctx, app, local)
		} else {
			found, err = rpc.GetDiff.Call(ctx, g.conn, &rpc.DiffQuery{
				Name: app.Name, AppNamespace: app.Namespace, Revision: at.revision, Revisions: at.revisions, SourcePositions: at.positions,
			})
		}
		if err == nil {
			err = output.Print(g.Out, found, func() error { return printDiff(g.Out, found.Objects) })
		}
		if err == nil && fails && len(found.Objects) > 0 {
			return command.Exit{Code: int(code)}
		}
		return err
	})

	usage := func(step func(*cobra.Command, []string) error) func(*cobra.Command, []string) error {
		return func(cmd *cobra.Command, args []string) error {
			err := step(cmd, args)
			if err != nil && !errors.As(err, &command.Exit{}) {
				return command.Exit{Code: exitUsage, Err: err}
			}
			return err
		}
	}
	cmd.Args, cmd.RunE = usage(cmd.Args), usage(cmd.RunE)
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return command.Exit{Code: exitUsage, Err: cmd.Parent().FlagErrorFunc()(cmd, err)}
	})
	return cmd
}

func colourful(w io.Writer) bool {
	return command.IsTerminal(w) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

func printDiff(w io.Writer, objects []rpc.ObjectDiff) error {
	var text strings.Builder
	colour := colourful(w)
	for _, object := range objects {
		for _, line := range diffLines(object) {
			line = words.Plain(line)
			if style := map[string]string{"+": "32", "-": "31", "=": "1"}[line[:min(len(line), 1)]]; colour && style != "" {
				line = "\x1b[" + style + "m" + line + "\x1b[0m"
			}
			text.WriteString(line + "\n")
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// diffLines starts with Argo CD's heading, which scripts look for.
func diffLines(o rpc.ObjectDiff) []string {
	lines := []string{"", fmt.Sprintf("===== %s/%s %s/%s ======", o.Group, o.Kind, o.Namespace, o.Name)}
	if o.Note != "" {
		lines = append(lines, "# "+o.Note)
	}
	if sign, whole := map[rpc.DiffState]string{rpc.DiffMissing: "+ ", rpc.DiffExtra: "- "}[o.State]; whole {
		return append(lines, signed(sign, o.Object)...)
	}
	for _, field := range o.Fields {
		head := "  " + field.Path + ":"
		if field.Drift && field.Manager != "" {
			head += strings.TrimSuffix("  # set by "+field.Manager+" at "+timeText(field.Time), " at ")
		}
		lines = append(append(lines, head), fieldLines(field)...)
	}
	return lines
}

func fieldLines(field rpc.FieldDiff) (lines []string) {
	live, git := valueText(field.Live), valueText(field.Git)
	if live == git || live == "" || git == "" || strings.Count(live+git, "\n") <= 2 {
		return append(signed("-   ", field.Live), signed("+   ", field.Git)...)
	}
	// The first lines name the two sides.
	for _, line := range plainLines(string(diff.Diff("live", []byte(live), "git", []byte(git))))[3:] {
		if strings.HasPrefix(line, "@") {
			line = " " + line
		}
		lines = append(lines, line[:1]+"   "+line[1:])
	}
	return lines
}

func signed(sign string, value any) (lines []string) {
	for line := range strings.Lines(valueText(value)) {
		lines = append(lines, sign+strings.TrimSuffix(line, "\n"))
	}
	return lines
}

// valueText returns whole lines, and none for a value that is absent.
func valueText(value any) string {
	if value == nil {
		return ""
	}
	data, err := yaml.Marshal(value)
	if err != nil {
		// YAML cannot hold some control characters that JSON can.
		data, _ = json.Marshal(value)
		data = append(data, '\n')
	}
	return string(data)
}
