// Package lua runs the health checks and actions that users write in argocd-cm.
// A script sees one object and the time that it is given, and nothing else.
package lua

import (
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	glua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/parse"
)

// chunk is the file name that the interpreter puts before a line number.
const chunk = "script"

// Script is a compiled script. Any number of goroutines may run it at once, and no run sees what another did.
type Script struct {
	name     string
	code     *glua.FunctionProto
	openLibs bool
	// invalid is why there is no code.
	invalid error
	// texts are the script's string literals.
	texts []string
	// stuck counts the runs that were given up on and have yet to end.
	stuck atomic.Int32
}

// Compile compiles a script. name says where it is written, and starts the errors of its runs.
// openLibs adds the libraries string, math and coroutine. A script that is not valid fails at each
// run, as in Argo CD, so that a slip in one kind's script concerns only that kind.
func Compile(name, source string, openLibs bool) *Script {
	code, err := compile(source)
	if err != nil {
		return &Script{name: name, invalid: err}
	}
	return &Script{name: name, code: code, openLibs: openLibs, texts: literals(code)}
}

func literals(code *glua.FunctionProto) (texts []string) {
	for _, constant := range code.Constants {
		if text, ok := constant.(glua.LString); ok {
			texts = append(texts, string(text))
		}
	}
	for _, inner := range code.FunctionPrototypes {
		texts = append(texts, literals(inner)...)
	}
	return texts
}

func compile(source string) (*glua.FunctionProto, error) {
	statements, err := parse.Parse(strings.NewReader(source), chunk)
	if syntax := (*parse.Error)(nil); errors.As(err, &syntax) {
		if syntax.Pos.Line == parse.EOF {
			return nil, fmt.Errorf("at the end of the script: %s", syntax.Message)
		}
		return nil, fmt.Errorf("line %d: %s near %q", syntax.Pos.Line, syntax.Message, syntax.Token)
	} else if err != nil {
		return nil, err
	}
	code, err := glua.Compile(metered(statements), chunk)
	if invalid := (*glua.CompileError)(nil); errors.As(err, &invalid) {
		return nil, fmt.Errorf("line %d: %s", invalid.Line, invalid.Message)
	}
	return code, err
}

// Error is the failure of a run.
type Error struct {
	// Script is the name that the script was compiled with.
	Script string
	// Line is 0 if no one line is at fault.
	Line  int
	Cause string
	// TimedOut says that another run on the same object may do better.
	TimedOut bool
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Script + ": " + e.Cause
	}
	return fmt.Sprintf("%s: line %d: %s", e.Script, e.Line, e.Cause)
}
