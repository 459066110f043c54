package typescript

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dop251/goja"
	"github.com/dop251/goja/parser"

	"github.com/moorcd/moor/internal/render/tool"
	"github.com/moorcd/moor/internal/render/wire"
)

// maxCalls is how deep calls may nest. It ends endless recursion long before memory does.
const maxCalls = 2000

// machine is the JavaScript engine, with nothing in it that could make two runs differ.
type machine struct {
	*bundle
	vm *goja.Runtime
	// rejected are the promises that failed and that nothing has awaited.
	rejected []*goja.Promise
}

// newMachine returns a machine whose SDK is served by answer, which takes and gives JSON.
func newMachine(b *bundle, answer func(name, request string) ([]byte, error)) *machine {
	vm := goja.New()
	m := &machine{bundle: b, vm: vm}
	// Or eval would read a source map from the disk.
	vm.SetParserOptions(parser.WithDisableSourceMaps)
	vm.SetMaxCallStackSize(maxCalls)
	errorType := vm.Get("Error")
	thrown := func(message string) goja.Value {
		value, err := vm.New(errorType, vm.ToValue(message))
		if err != nil {
			return vm.ToValue(message)
		}
		return value
	}
	vm.SetTimeSource(func() time.Time { panic(thrown(noClock)) })
	vm.SetRandSource(func() float64 { panic(thrown(noRandomness)) })
	vm.SetPromiseRejectionTracker(func(promise *goja.Promise, operation goja.PromiseRejectionOperation) {
		if operation == goja.PromiseRejectionReject {
			m.rejected = append(m.rejected, promise)
		} else {
			m.rejected = slices.DeleteFunc(m.rejected, func(p *goja.Promise) bool { return p == promise })
		}
	})
	// Setting a new global cannot fail.
	_ = vm.Set(originGlobal, goja.NewSymbol("origin"))
	_ = vm.Set("__host", func(call goja.FunctionCall) goja.Value {
		data, err := answer(call.Argument(0).String(), call.Argument(1).String())
		if _, isLimit := errors.AsType[*wire.LimitError](err); isLimit || errors.Is(err, tool.ErrAborted) {
			// No catch may go on from these.
			m.stop(err)
		}
		if err != nil {
			panic(thrown(err.Error()))
		}
		return vm.ToValue(string(data))
	})
	return m
}

// stop ends the run with an error. Any goroutine may call it.
func (m *machine) stop(cause error) { m.vm.Interrupt(cause) }

// run returns what the script leaves in __result, once all promises have run.
func (m *machine) run() (string, error) {
	if _, err := m.vm.RunProgram(m.code); err != nil {
		return "", m.explain(err)
	}
	if len(m.rejected) > 0 {
		// Even one that nothing awaits: the objects that it was to make would be pruned.
		return "", m.explainThrown(m.rejected[0].Result(), nil)
	}
	result := m.vm.Get("__result")
	if promise, is := result.Export().(*goja.Promise); is {
		result = promise.Result()
		if promise.State() != goja.PromiseStateFulfilled {
			return "", fmt.Errorf("%s: the program waits for a promise that nothing will settle", m.entry)
		}
	}
	text, _ := result.Export().(string)
	return text, nil
}

// place returns the line of the program that is running.
func (m *machine) place() string {
	return m.placeOf(m.trace(m.vm.CaptureCallStack(0, nil))).String()
}
