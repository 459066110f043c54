// Package tool is what a rendering tool sees of the world: one Job, whose
// inputs all come from the parent process.
package tool

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/render/wire"
)

// Job is one render in progress. It is not safe for concurrent use.
type Job struct {
	wire.Task
	// Spec is the source, with its override files merged once the tool is chosen.
	Spec argo.ApplicationSource
	// Ask gets one input from the parent.
	Ask func(wire.Need) wire.Answer
	// Outcome collects what the parent will be told.
	Outcome wire.Outcome
	// Secrets holds the values that a library's message must not repeat.
	Secrets manifest.Redactor

	concealed   manifest.Redactor
	values      []string
	outputBytes int64
}

// TakeOutput returns the objects emitted so far, and starts the output anew.
func (j *Job) TakeOutput() []*manifest.Object {
	objects := j.Outcome.Objects
	j.Outcome.Objects, j.outputBytes = nil, 0
	return objects
}

// Emit adds objects to the output. It fails once the output passes a limit.
func (j *Job) Emit(objects ...*manifest.Object) error {
	for _, o := range objects {
		j.outputBytes += int64(len(o.JSON))
	}
	j.Outcome.Objects = append(j.Outcome.Objects, objects...)
	switch {
	case len(j.Outcome.Objects) > j.Limits.Objects:
		return j.Limits.ObjectsError()
	case j.outputBytes > j.Limits.OutputBytes:
		return j.Limits.OutputError()
	}
	return nil
}

// Ignore notes a field that is set but has no effect.
func (j *Job) Ignore(field string) {
	if !slices.Contains(j.Outcome.Unsupported, field) {
		j.Outcome.Unsupported = append(j.Outcome.Unsupported, field)
	}
}

// Expand replaces the build variables in text. An unknown one becomes empty, and $$ becomes $.
func (j *Job) Expand(text string) string {
	return os.Expand(text, func(name string) string {
		if name == "$" {
			return "$"
		}
		return j.Ask(wire.Need{Kind: wire.Variable, Name: name}).Text
	})
}

// Hide adds every text and number in a decoded value to Secrets.
func (j *Job) Hide(value any) { EachLeaf(value, j.Secrets.Add) }

// Conceal is Hide for what came from a Secret or was encrypted. It is also kept out of Moor's own messages.
func (j *Job) Conceal(value any) {
	EachLeaf(value, func(text string) {
		j.Secrets.Add(text)
		j.concealed.Add(text)
		j.values = append(j.values, text)
	})
}

// Concealed returns the values that were concealed.
func (j *Job) Concealed() []string { return j.values }

// Mask returns text without what was concealed.
func (j *Job) Mask(text string) string { return j.concealed.Text(text) }

// Message returns the text of the job's error, without what was concealed. A file name that begins it is spared.
func (j *Job) Message(err error) string {
	if place, rest, found := strings.Cut(err.Error(), ": "); found && !strings.ContainsAny(place, ` "`) {
		return place + ": " + j.concealed.Text(rest)
	}
	return j.concealed.Text(err.Error())
}

// EachLeaf visits every text and number in a decoded value.
func EachLeaf(value any, visit func(string)) {
	switch v := value.(type) {
	case map[string]any:
		for _, child := range v {
			EachLeaf(child, visit)
		}
	case []any:
		for _, child := range v {
			EachLeaf(child, visit)
		}
	case nil, bool:
	default:
		visit(fmt.Sprint(v))
	}
}

// ShortURL returns an address without the credentials and the query, either of which may hold a token.
func ShortURL(address string) string {
	address, _, _ = strings.Cut(manifest.RedactURL(address), "?")
	return address
}

// FieldError rewrites a JSON decoder's complaint about a type so that it names
// the field and quotes no value. It returns any other error as it is.
func FieldError(err error) error {
	wrong, is := errors.AsType[*json.UnmarshalTypeError](err)
	if !is {
		return err
	}
	want := "a number"
	switch wrong.Type.Kind() {
	case reflect.String:
		want = "text; quote it"
	case reflect.Bool:
		want = "true or false"
	case reflect.Slice:
		want = "a list"
	case reflect.Map, reflect.Struct, reflect.Pointer:
		want = "a map"
	}
	return fmt.Errorf("%s must be %s", cmp.Or(wrong.Field, "the document"), want)
}
