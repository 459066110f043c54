package cli

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestMain lets scripts run this binary as moor, which can then start its render children.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"moor": func() { os.Exit(Main(os.Args[1:], Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr})) },
	})
}

func TestRenderCommand(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata/render", RequireExplicitExec: true})
}
