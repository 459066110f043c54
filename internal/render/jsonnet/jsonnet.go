// Package jsonnet evaluates the Jsonnet files of a directory source.
package jsonnet

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	gojsonnet "github.com/google/go-jsonnet"
	"github.com/google/go-jsonnet/ast"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/render/tool"
)

// Evaluate returns the objects of a file, which gives one object or an array of them.
func Evaluate(job *tool.Job, options argo.ApplicationSourceJsonnet, file string) ([]*manifest.Object, error) {
	imports := newImporter(job, options.Libs)
	vm := gojsonnet.MakeVM()
	vm.Importer(imports)
	vm.SetTraceOut(io.Discard)
	vm.ErrorFormatter = formatter{vm.ErrorFormatter, job, file}
	define := func(variables []argo.JsonnetVar, asText, asCode func(name, value string)) {
		for _, v := range variables {
			value := job.Expand(v.Value)
			job.Secrets.Add(value)
			if !v.Code {
				asText(v.Name, value)
				continue
			}
			for _, literal := range stringLiteral.FindAllString(value, -1) {
				job.Secrets.Add(literal[1 : len(literal)-1])
			}
			imports.noteEmbedded("", value)
			asCode(v.Name, value)
		}
	}
	define(options.ExtVars, vm.ExtVar, vm.ExtCode)
	define(options.TLAs, vm.TLAVar, vm.TLACode)

	output, err := vm.EvaluateFile(rooted + file)
	if err != nil {
		return nil, cmp.Or(checkCode(job, options), err)
	}
	var value any
	if err := kjson.Unmarshal([]byte(output), &value); err != nil {
		return nil, fmt.Errorf("%s: the result cannot be read as JSON", file)
	}
	return manifest.FromValue(value, manifest.Origin{File: file})
}

// checkCode finds a variable whose code does not compile. The library's message would quote it.
func checkCode(job *tool.Job, options argo.ApplicationSourceJsonnet) error {
	for _, v := range slices.Concat(options.ExtVars, options.TLAs) {
		if !v.Code {
			continue
		}
		if _, err := gojsonnet.SnippetToAST(v.Name, job.Expand(v.Value)); err != nil {
			return fmt.Errorf("directory.jsonnet: variable %q has code: true, but its value is not valid Jsonnet", v.Name)
		}
	}
	return nil
}

var (
	stringLiteral = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`)
	// stringToken is how the parser shows a string that it did not expect.
	stringToken = regexp.MustCompile(`(?s)\((?:VERBATIM_)?STRING_[A-Z]+, ".*"\)|Unexpected: ".+"`)
	// shownValues are the messages that go on to show the values that they are about.
	shownValues = regexp.MustCompile(`(?s)(Assertion failed\.|is not a base \d+ integer|failed to parse (?:JSON|YAML)).*`)
)

// formatter puts an error on one line that starts with its place.
type formatter struct {
	gojsonnet.ErrorFormatter
	job  *tool.Job
	file string
}

func (f formatter) Format(err error) string {
	place, message := f.file, err.Error()
	var static interface{ Loc() ast.LocationRange }
	if failure, is := errors.AsType[gojsonnet.RuntimeError](err); is {
		message = failure.Msg
		for _, frame := range failure.StackTrace {
			if at := position(frame.Loc); at != "" {
				place = at
			}
		}
	} else if errors.As(err, &static) {
		loc := static.Loc()
		message = strings.TrimSpace(strings.TrimPrefix(message, loc.String()))
		if at := position(loc); at != "" {
			place = at
		}
	}
	if strings.HasPrefix(message, "(CRASH)") {
		message, _, _ = strings.Cut(message, "\n")
	}
	message = stringToken.ReplaceAllStringFunc(message, func(token string) string {
		if len(token) <= len(`Unexpected: "}"`) {
			return token
		}
		return "an unexpected string or word"
	})
	message = shownValues.ReplaceAllString(message, "$1")
	return place + ": " + f.job.Secrets.Text(message)
}

// position returns "file:line", or "" for a place that is in no file of the repository.
func position(loc ast.LocationRange) string {
	if loc.FileName == "" || strings.HasPrefix(loc.FileName, "<") || loc.Begin.Line == 0 {
		return ""
	}
	return manifest.Origin{File: loc.FileName, Line: loc.Begin.Line}.String()
}
