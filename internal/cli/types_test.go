package cli

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestInitAndTypesCommands(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata/types", RequireExplicitExec: true})
}
