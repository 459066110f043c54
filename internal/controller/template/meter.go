package template

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	gotemplate "text/template"
)

// Work is counted in steps and not in time, so that a set that passes once passes on a busy machine too.
// A step is about the work of visiting one value.
const (
	maxSteps     = 100_000_000
	bytesPerStep = 64
	// maxMade bounds the memory that one expansion asks for.
	maxMade = 64 << 20
)

var (
	errSteps = errors.New("the templates of this set do too much work; look for a loop that runs away")
	errMade  = fmt.Errorf("the template needs more than %d MiB of memory", maxMade>>20)
)

// limitError marks an error that is reported without the function that met it.
type limitError struct{ error }

func (e limitError) Unwrap() error { return e.error }

type meter struct {
	ctx         context.Context
	steps, made int
}

func (m *meter) spend(steps int) error {
	if m.steps += steps; m.steps > maxSteps {
		return limitError{errSteps}
	}
	if err := m.ctx.Err(); err != nil {
		return limitError{err}
	}
	return nil
}

func (m *meter) weigh(v any) (Size, error) {
	size, err := Weigh(v)
	if err != nil {
		return size, limitError{err}
	}
	return size, m.spend(size.values + size.text/bytesPerStep)
}

// hold counts a new value.
func (m *meter) hold(v any) error {
	size, err := m.weigh(v)
	if m.made += size.Bytes(); err == nil && m.made > maxMade {
		return limitError{errMade}
	}
	return err
}

// guard returns functions that refuse a call before it is made, if its arguments or its estimated cost are too large.
func (m *meter) guard(functions gotemplate.FuncMap) gotemplate.FuncMap {
	guarded := make(gotemplate.FuncMap, len(functions))
	for name, function := range functions {
		plain := reflect.ValueOf(function)
		invoke, variadic := plain.Call, plain.Type().IsVariadic()
		if variadic {
			invoke = plain.CallSlice
		}
		guarded[name] = reflect.MakeFunc(plain.Type(), func(in []reflect.Value) []reflect.Value {
			arguments := make([]any, len(in))
			for i, argument := range in {
				arguments[i] = argument.Interface()
			}
			if err := m.admit(name, arguments); err != nil {
				// Most functions return no error. The template package turns a panic into one.
				panic(err)
			}
			return invoke(in)
		}).Interface()
	}
	return guarded
}

func (m *meter) admit(function string, arguments []any) error {
	size, err := m.weigh(arguments)
	if err != nil {
		return err
	}
	cost := estimate(function, arguments, size)
	if cost.bytes > maxMade {
		return limitError{fmt.Errorf("%s: %w", function, errMade)}
	}
	return m.spend(int(min(cost.steps, maxSteps+1)))
}
