package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestHealthCommand(t *testing.T) {
	const service = `{"apiVersion": "v1", "kind": "Service", "metadata": {"name": "web", "namespace": "shop"}}`
	file := filepath.Join(t.TempDir(), "objects.yaml")
	if err := os.WriteFile(file, []byte("# saved\r\n---\r\napiVersion: batch/v1\r\nkind: Job\r\n---\r\n---\r\n"+service), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct{ file, in, out, err string }{
		"YAML file":  {file: file, out: "Progressing Job: Not finished\nHealthy Service shop/web\n"},
		"JSON Lines": {file: "-", in: service + "\n{\"kind\": \"ConfigMap\"}\n{}\n", out: "Healthy Service shop/web\nNone ConfigMap\nNone\n"},
		"List":       {file: "-", in: `{"kind": "List", "items": [` + service + "," + service + `]}`, out: strings.Repeat("Healthy Service shop/web\n", 2)},
		"array":      {file: "-", in: "[" + service + "]", out: "Healthy Service shop/web\n"},
		"empty":      {file: "-"},
		"line breaks": {
			file: "-",
			in:   `{"apiVersion": "example.com/v1", "kind": "Db", "status": {"conditions": [{"type": "Ready", "status": "True", "message": "a\r\nb\u2028c\u001bd\n"}]}}`,
			out:  "Healthy Db: a b c d\n",
		},
		"not an object": {file: "-", in: service + "\n---\nhello\n", err: "standard input:3: expected an object"},
		"bad item":      {file: "-", in: "[" + service + ", 1]", err: "standard input:1: item 2: expected an object"},
		"bad JSON":      {file: "-", in: service + "\n{\"kind\": ]\n", err: "standard input:2"},
		"no such file":  {file: file + ".gone", err: "objects.yaml.gone"},
	} {
		t.Run(name, func(t *testing.T) {
			var out, stderr strings.Builder
			code := Main([]string{"health", c.file}, Streams{In: strings.NewReader(c.in), Out: &out, Err: &stderr})
			if out.String() != c.out || !strings.Contains(stderr.String(), c.err) || (code == 0) != (c.err == "") {
				t.Errorf("exit %d, output %q, error %q; want output %q, error %q", code, &out, &stderr, c.out, c.err)
			}
		})
	}
}

func TestHealthCommandWithSettings(t *testing.T) {
	const failing = "{apiVersion: apps/v1, kind: Deployment, status: {}}"
	for name, c := range map[string]struct{ settings, in, out, err string }{
		"a check":            {settings: scriptedSettings, in: webDeployment, out: "Degraded Deployment web: phase odd\n"},
		"saved on Windows":   {settings: "\ufeff" + strings.ReplaceAll(scriptedSettings, "\n", "\r\n"), in: webDeployment, out: "Degraded Deployment web: phase odd\n"},
		"another kind":       {settings: scriptedSettings, in: "{apiVersion: v1, kind: Service}", out: "Healthy Service\n"},
		"a check that fails": {settings: scriptedSettings, in: failing, out: "Unknown Deployment: resource.customizations.health.apps_Deployment: line 2: ", err: "failed on 1 of 1"},
		"does not compile": {
			settings: strings.Replace(scriptedSettings, "return hs", "retrun hs", 1), in: webDeployment,
			out: "Unknown Deployment web: resource.customizations.health.apps_Deployment: line 3: ", err: "failed on 1 of 1",
		},
		"not text":     {settings: scriptedSettings + "  resource.customizations.useOpenLibs.Pod: true\n", err: "useOpenLibs.Pod must be text"},
		"another file": {settings: webDeployment, err: "holds no ConfigMap named argocd-cm"},
	} {
		var out, stderr strings.Builder
		code := Main([]string{"health", "-", "--settings", settingsFile(t, c.settings)}, Streams{In: strings.NewReader(c.in), Out: &out, Err: &stderr})
		if !strings.HasPrefix(out.String(), c.out) || !strings.Contains(stderr.String(), c.err) || (code == 0) != (c.err == "") {
			t.Errorf("%s: exit %d, output %q, error %q; want output %q, error %q", name, code, &out, &stderr, c.out, c.err)
		}
	}
}
