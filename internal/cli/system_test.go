package cli

import (
	"io"
	"testing"

	"github.com/moorcd/moor/internal/cli/command"
)

func TestServersRefuseToRunOnWindows(t *testing.T) {
	missing := t.TempDir() + "/missing"
	for name, flag := range map[string]string{"run": "--kubeconfig", "plugin-server": "--config"} {
		root := newRoot(&command.Client{Streams: Streams{Out: io.Discard, Err: io.Discard}})
		refuseServers(root, "windows")
		root.SetArgs([]string{name, flag, missing})
		want := "moor " + name + " is a server, and does not run on Windows; use the image, Linux, macOS or WSL"
		if err := root.ExecuteContext(t.Context()); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
