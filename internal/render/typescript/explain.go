package typescript

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dop251/goja"
	"github.com/dop251/goja/file"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/render/wire"
)

const (
	noNode       = `a program runs without Node.js; take parameters, and read files with the functions of "moor"`
	noNetwork    = "a program has no network; commit the data to the repository"
	noClock      = "a program has no clock, so that a commit always gives the same objects; pass the time as a parameter"
	noRandomness = "a program has no randomness, so that a commit always gives the same objects; derive the value with sha256"

	// maxCallers is how many places an error names besides its own.
	maxCallers = 4
)

// absentGlobals explain what other runtimes have. They stay undefined, so that typeof can ask after them.
var absentGlobals = map[string]string{
	"process": noNode, "require": noNode, "__dirname": noNode, "__filename": noNode, "Deno": noNode, "Bun": noNode,
	"Buffer": `use base64 of "moor"`, "btoa": `use base64 of "moor"`,
	"fetch": noNetwork, "XMLHttpRequest": noNetwork, "WebSocket": noNetwork,
	"setTimeout": noClock, "setInterval": noClock, "setImmediate": noClock, "performance": noClock, "Temporal": noClock,
	"crypto": noRandomness,
}

var (
	undefinedName = regexp.MustCompile(`^ReferenceError: (\w+) is not defined$`)
	stackLine     = regexp.MustCompile(regexp.QuoteMeta(scriptName) + `:(\d+):(\d+)`)
)

// explain turns an error of the engine into one that starts with a file and a line of the repository.
func (m *machine) explain(err error) error {
	if stopped, is := errors.AsType[*goja.InterruptedError](err); is {
		limit, isLimit := errors.AsType[*wire.LimitError](err)
		if !isLimit {
			return stopped.Unwrap()
		}
		return &wire.LimitError{Problem: fmt.Sprintf("%s: %s", m.placeOf(m.trace(stopped.Stack())), limit.Problem), Setting: limit.Setting}
	}
	if overflow, is := errors.AsType[*goja.StackOverflowError](err); is {
		return m.failure(fmt.Sprintf("calls are nested more than %d deep; this may be an endless recursion", maxCalls), m.trace(overflow.Stack()))
	}
	if exception, is := errors.AsType[*goja.Exception](err); is {
		return m.explainThrown(exception.Value(), m.trace(exception.Stack()))
	}
	return fmt.Errorf("%s: %w", m.entry, err)
}

// explainThrown describes a thrown value. An Error knows where it was made; for another value the trace counts.
func (m *machine) explainThrown(value goja.Value, trace []manifest.Origin) error {
	thrown := struct{ Message, Stack string }{Message: "the program threw a value that cannot be shown"}
	// In JavaScript, since reading the value may run more of the program.
	if describe, is := goja.AssertFunction(m.vm.Get("__describe")); is {
		if text, err := describe(goja.Undefined(), value); err == nil {
			_ = json.Unmarshal([]byte(text.String()), &thrown) // The default stands.
		}
	}
	var made []manifest.Origin
	for _, match := range stackLine.FindAllStringSubmatch(thrown.Stack, -1) {
		line, _ := strconv.Atoi(match[1])
		column, _ := strconv.Atoi(match[2])
		made = appendPlace(made, m.at(file.Position{Line: line, Column: column}))
	}
	if len(made) > 0 {
		trace = made
	}
	if match := undefinedName.FindStringSubmatch(thrown.Message); match != nil && absentGlobals[match[1]] != "" {
		thrown.Message = match[1] + " is not defined: " + absentGlobals[match[1]]
	}
	return m.failure(thrown.Message, trace)
}

// trace returns the places in the repository on a stack, the innermost first and each once.
func (m *machine) trace(stack []goja.StackFrame) []manifest.Origin {
	var places []manifest.Origin
	for _, frame := range stack {
		if frame.SrcName() == scriptName {
			places = appendPlace(places, m.at(frame.Position()))
		}
	}
	return places
}

func appendPlace(places []manifest.Origin, place manifest.Origin) []manifest.Origin {
	if place.File == "" || len(places) > maxCallers || slices.Contains(places, place) {
		return places
	}
	return append(places, place)
}

func (m *machine) placeOf(trace []manifest.Origin) manifest.Origin {
	if len(trace) == 0 {
		return manifest.Origin{File: m.entry}
	}
	return trace[0]
}

func (m *machine) failure(message string, trace []manifest.Origin) error {
	if len(trace) > 1 {
		var callers []string
		for _, caller := range trace[1:] {
			callers = append(callers, caller.String())
		}
		message += " (called from " + strings.Join(callers, ", ") + ")"
	}
	return fmt.Errorf("%s: %s", m.placeOf(trace), message)
}
