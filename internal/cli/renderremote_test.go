package cli

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/moorcd/moor/test/certs"
	"github.com/moorcd/moor/test/chartserver"
)

func TestRenderCommandFetches(t *testing.T) {
	ca := certs.New(t)
	server := chartserver.Start(t, ca.ServerConfig())
	server.RequireAuth("ada", "swordfish")
	server.Publish("web", "1.2.0", nil)
	testscript.Run(t, testscript.Params{Dir: "testdata/renderremote", RequireExplicitExec: true, Setup: func(env *testscript.Env) error {
		env.Setenv("CHARTS", server.URL)
		env.Setenv("CA", ca.Cert)
		env.Setenv("XDG_CACHE_HOME", env.WorkDir+"/cache")
		env.Setenv("HELM_REPOSITORY_CONFIG", env.WorkDir+"/repositories.yaml")
		return nil
	}, Cmds: map[string]func(*testscript.TestScript, bool, []string){
		// expand prints a file with its variables filled in.
		"expand": func(ts *testscript.TestScript, _ bool, args []string) {
			_, _ = ts.Stdout().Write([]byte(os.Expand(ts.ReadFile(args[0]), ts.Getenv)))
		},
	}})
}
