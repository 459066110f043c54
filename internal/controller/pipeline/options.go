package pipeline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/moorcd/moor/internal/manifest"
)

var (
	trueOrFalse = []string{"true", "false"}
	// objectOptions are the sync options that an object may carry, with their values.
	objectOptions = map[string][]string{
		"Prune": {"true", "false", "confirm"}, "Delete": {"true", "false", "confirm"},
		"ServerSideApply": trueOrFalse, "PruneLast": trueOrFalse, "Replace": trueOrFalse, "Force": trueOrFalse,
		"SkipDryRunOnMissingResource": trueOrFalse, "Validate": trueOrFalse,
	}
	// appOptions are those of a sync policy or an operation.
	appOptions = map[string][]string{
		"Prune": {"true", "false", "confirm"}, "Delete": {"true", "false", "confirm"},
		"ServerSideApply": trueOrFalse, "PruneLast": trueOrFalse, "Replace": trueOrFalse,
		"SkipDryRunOnMissingResource": trueOrFalse, "Validate": trueOrFalse,
		"CreateNamespace": trueOrFalse, "ClientSideApplyMigration": trueOrFalse, "ApplyOutOfSyncOnly": trueOrFalse,
		"RespectIgnoreDifferences": trueOrFalse, "FailOnSharedResource": trueOrFalse,
		"PrunePropagationPolicy": {"foreground", "background", "orphan"},
	}
)

// UnknownAppOptions describes the sync options of an app that have no effect, or returns "".
func UnknownAppOptions(options manifest.Options) string { return unknownOptions(options, appOptions) }

func unknownOptions(options manifest.Options, known map[string][]string) string {
	var unknown []string
	for _, option := range options {
		understood := false
		for name, values := range known {
			understood = understood || slices.Contains(values, manifest.Options{option}.Get(name))
		}
		if !understood {
			unknown = append(unknown, fmt.Sprintf("%q", option))
		}
	}
	if len(unknown) == 0 {
		return ""
	}
	return "sync option " + strings.Join(unknown, ", ") + " is not known here"
}
