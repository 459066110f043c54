package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/internal/health"
)

func newHealthCommand(streams Streams) *cobra.Command {
	var settingsFile string
	cmd := &cobra.Command{
		Use:   "health FILE",
		Short: "Print the health of the objects in a file",
		Long: `Print one line for each object in FILE, in order: its health or None, its kind and name, and the reason.

FILE holds YAML, JSON or JSON Lines; - is standard input. Lists are read item by item. No cluster is needed.
With --settings, the Lua checks of an argocd-cm come first, and the command fails if one of them does.`,
		Example: "  kubectl get deployments,jobs -o yaml | moor health -\n  moor health widget.yaml --settings argocd-cm.yaml",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("give one file, or - for standard input; see '%s --help'", cmd.CommandPath())
			}
			return nil
		},
		RunE: func(_ *cobra.Command, args []string) error { return runHealth(args[0], settingsFile, streams) },
	}
	cmd.Flags().StringVar(&settingsFile, "settings", "", "a `file` that holds the ConfigMap argocd-cm")
	return cmd
}

func runHealth(file, settingsFile string, streams Streams) error {
	objects, settings, err := readWithSettings(file, settingsFile, streams)
	if err != nil {
		return err
	}
	var report strings.Builder
	failed := 0
	for _, object := range objects {
		status, _ := health.Shown(object.Object)
		if script := settings.HealthCheck(object.GroupVersionKind().GroupKind()); script != nil {
			verdict := script.Check(object.Object, time.Now())
			if status = verdict.Status; verdict.Err != nil {
				failed++
			}
		}
		line := strings.TrimSpace(cmp.Or(string(status.Code), "None") + " " + nameOfObject(object))
		if status.Message != "" {
			line += ": " + status.Message
		}
		report.WriteString(plainLine(line) + "\n")
	}
	if _, err = io.WriteString(streams.Out, report.String()); err == nil && failed > 0 {
		return fmt.Errorf("a health check failed on %d of %d objects", failed, len(objects))
	}
	return err
}
