package cli

import (
	"errors"
	"os/exec"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestLintCommand(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata/lint", RequireExplicitExec: true, Cmds: map[string]func(*testscript.TestScript, bool, []string){
		// lint CODE ARG... runs moor lint and wants that exit code.
		"lint": func(ts *testscript.TestScript, _ bool, args []string) {
			code, err := 0, ts.Exec("moor", append([]string{"lint"}, args[1:]...)...)
			if exit, is := errors.AsType[*exec.ExitError](err); is {
				code = exit.ExitCode()
			} else {
				ts.Check(err)
			}
			if strconv.Itoa(code) != args[0] {
				ts.Fatalf("exit code %d, want %s", code, args[0])
			}
		},
	}})
}
