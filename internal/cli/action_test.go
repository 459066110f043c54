package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const scriptedSettings = `apiVersion: v1
kind: ConfigMap
metadata: {name: argocd-cm}
data:
  resource.customizations.health.apps_Deployment: |
    hs = {status = "Degraded"}
    hs.message = "phase " .. obj.status.phase
    return hs
  resource.customizations.actions.apps_Deployment: |
    mergeBuiltinActions: true
    discovery.lua: return {tag = {params = {{name = "as"}}}}
    definitions:
      - name: tag
        action.lua: |
          obj.metadata.labels = {tag = actionParams.as}
          return obj
`

func settingsFile(t *testing.T, text string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "argocd-cm.yaml")
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

const webDeployment = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, status: {phase: odd}}\n"

func TestActionCommand(t *testing.T) {
	file := settingsFile(t, scriptedSettings)
	for _, c := range []struct{ args, in, want string }{
		{"list -", webDeployment, "pause\nrestart\nresume (disabled)\nscale --param replicas=...\ntag --param as=...\n"},
		{"run tag - --param as=a=b,c", webDeployment, "# patch Deployment web\nmetadata:\n  labels:\n    tag: a=b,c\n"},
		{"run resume -", webDeployment, "# no change\n"},
		{"run stop -", webDeployment, `no such action for kind Deployment: "stop"`},
		{"run scale - --param 3", webDeployment, `--param "3" is not name=value`},
		{"list -", "", "the file must hold one object, and holds 0"},
	} {
		var out strings.Builder
		cmd := newActionCommand(Streams{In: strings.NewReader(c.in), Out: &out})
		cmd.SilenceErrors, cmd.SilenceUsage = true, true
		cmd.SetArgs(append(strings.Fields(c.args), "--settings", file))
		if err := cmd.Execute(); err != nil {
			out.WriteString(err.Error())
		}
		if out.String() != c.want {
			t.Errorf("%s: got %q, want %q", c.args, &out, c.want)
		}
	}
}
