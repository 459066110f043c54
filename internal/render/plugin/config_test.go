package plugin_test

import (
	"testing"

	"github.com/moorcd/moor/internal/render/plugin"
)

func TestParseConfigRefuses(t *testing.T) {
	const head = "kind: ConfigManagementPlugin\nmetadata: {name: p}\n"
	for file, want := range map[string]string{
		"kind: ConfigMap":              `kind is "ConfigMap"`,
		"kind: ConfigManagementPlugin": "metadata.name is missing",
		head:                           "spec.generate.command is missing",
		head + "spec: {generate: {command: run}}":                                  "spec.generate.command",
		head + "spec: {version: ../x}":                                             "cannot have a slash",
		head + "spec: {generate: {command: [run]}, discover: {fileName: '['}}":     "spec.discover.fileName",
		head + "spec: {generate: {command: [run]}, discover: {find: {glob: '{'}}}": "spec.discover.find.glob",
	} {
		_, err := plugin.ParseConfig([]byte(file))
		wantError(t, err, want)
	}
}
