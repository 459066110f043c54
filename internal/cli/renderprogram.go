package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/render"
)

// supplyProgram gives a moor.ts what it would get from its Application and from other apps.
func supplyProgram(input *render.Input, o renderOptions, log io.Writer) error {
	params, err := parseParams(o.params, o.jsonParams)
	if err != nil {
		return err
	}
	if len(params) > 0 {
		input.Source.Plugin = &argo.ApplicationSourcePlugin{Name: render.Program, Parameters: params}
	}
	outputs := map[string][]byte{}
	for _, typed := range o.outputsOf {
		app, file, _ := strings.Cut(typed, "=")
		if app == "" || file == "" {
			return fmt.Errorf("--outputs-of: %q is not APP=FILE", typed)
		}
		if outputs[app], err = readOutputs(file); err != nil {
			return fmt.Errorf("--outputs-of: %w", err)
		}
	}
	input.Outputs = func(_ context.Context, app, revision string) (render.Outputs, error) {
		if revision != "" {
			app += "@" + revision
		}
		if outputs[app] == nil {
			return render.Outputs{}, fmt.Errorf("the outputs of app %s are needed; give them with --outputs-of %[1]s=FILE", app)
		}
		return render.Outputs{Values: outputs[app]}, nil
	}
	input.Print = func(line string) { _, _ = fmt.Fprintln(log, line) }
	return nil
}

// parseParams quotes no value in its errors, since one may be secret.
func parseParams(texts, structured []string) (params argo.ApplicationSourcePluginParameters, err error) {
	for _, typed := range texts {
		name, value, found := strings.Cut(typed, "=")
		if name == "" || !found {
			return nil, fmt.Errorf("--param: %q is not NAME=TEXT", name)
		}
		params = append(params, argo.ApplicationSourcePluginParameter{Name: name, String_: &value})
	}
	for _, typed := range structured {
		name, value, _ := strings.Cut(typed, "=")
		param := argo.ApplicationSourcePluginParameter{Name: name}
		var list []string
		var entries map[string]string
		switch {
		case name != "" && json.Unmarshal([]byte(value), &list) == nil && list != nil:
			param.OptionalArray = &argo.OptionalArray{Array: list}
		case name != "" && json.Unmarshal([]byte(value), &entries) == nil && entries != nil:
			param.OptionalMap = &argo.OptionalMap{Map: entries}
		default:
			return nil, fmt.Errorf(`--param-json: %q needs a list or a map of strings, as in zones=["a","b"]`, name)
		}
		params = append(params, param)
	}
	return params, nil
}

// readOutputs returns the map in a file as JSON.
func readOutputs(file string) ([]byte, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	documents, err := manifest.Documents(file, data)
	if err != nil {
		return nil, err
	}
	if len(documents) == 1 {
		if values, isMap := documents[0].Value.(map[string]any); isMap {
			return json.Marshal(values)
		}
	}
	return nil, fmt.Errorf("%s must hold one map, from the name of each output to its value", file)
}

func writeOutputs(w io.Writer, result *render.Result) error {
	text := bytes.NewBufferString("{}")
	if result.Outputs != nil {
		text.Reset()
		if err := json.Indent(text, result.Outputs, "", "  "); err != nil {
			return err
		}
	}
	_, err := fmt.Fprintln(w, text)
	return err
}
