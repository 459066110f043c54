package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/moorcd/moor/internal/health"
	"github.com/moorcd/moor/internal/manifest"
)

func newHealthCommand(streams Streams) *cobra.Command {
	return &cobra.Command{
		Use:   "health FILE",
		Short: "Print the health of the objects in a file",
		Long: `Print one line for each object in FILE, in order: its health or None, its kind and name, and the reason.

FILE holds YAML, JSON or JSON Lines; - is standard input. Lists are read item by item. No cluster is needed.`,
		Example: "  kubectl get deployments,jobs -o yaml | moor health -",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("give one file, or - for standard input; see '%s --help'", cmd.CommandPath())
			}
			return nil
		},
		RunE: func(_ *cobra.Command, args []string) error { return runHealth(args[0], streams) },
	}
}

func runHealth(file string, streams Streams) error {
	var data []byte
	var err error
	if file == "-" {
		file = "standard input"
		data, err = io.ReadAll(streams.In)
	} else {
		data, err = os.ReadFile(file)
	}
	if err != nil {
		return err
	}
	documents, err := manifest.Documents(file, data)
	if err != nil {
		return err
	}
	var report strings.Builder
	for _, document := range documents {
		if err := reportHealth(&report, document.Value); err != nil {
			return fmt.Errorf("%s: %w", document.Origin, err)
		}
	}
	_, err = io.WriteString(streams.Out, report.String())
	return err
}

// reportHealth adds a line for an object, or for each item of a list. It asks less of an object than manifest.Decode
// does, since a fragment with no name can still be judged.
func reportHealth(report *strings.Builder, value any) error {
	items, isList := value.([]any)
	if !isList {
		body, ok := value.(map[string]any)
		if !ok {
			return errors.New("expected an object or a list of objects")
		}
		kind, _ := body["kind"].(string)
		if items, isList = body["items"].([]any); !isList || !strings.HasSuffix(kind, "List") {
			report.WriteString(healthLine(body) + "\n")
			return nil
		}
	}
	for i, item := range items {
		if err := reportHealth(report, item); err != nil {
			return fmt.Errorf("item %d: %w", i+1, err)
		}
	}
	return nil
}

func healthLine(body map[string]any) string {
	status, _ := health.Shown(body)
	object := unstructured.Unstructured{Object: body}
	key := manifest.Key{Kind: object.GetKind(), Namespace: object.GetNamespace(), Name: object.GetName()}
	line := strings.TrimSpace(cmp.Or(string(status.Code), "None") + " " + key.String())
	if status.Message != "" {
		line += ": " + status.Message
	}
	// Names and messages are others' text: they must not start a new line or steer the terminal.
	return strings.Join(strings.FieldsFunc(line, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}
