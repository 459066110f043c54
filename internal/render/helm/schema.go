package helm

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/render/tool"
)

const schemaURL = "file:///values.schema.json"

// validate checks values against the schemas of a chart and its subcharts.
// Helm's own check would itself follow a $ref to the disk or the network, and quote the values.
func (r *release) validate(c *chart.Chart, values map[string]any) error {
	if len(c.Schema) > 0 {
		file := r.schemas[&c.Schema[0]]
		if err := Validate(file, c.Schema, values, schemaLoader{r.job, file}); err != nil {
			return err
		}
	}
	for _, sub := range c.Dependencies() {
		if own, isMap := values[sub.Name()].(map[string]any); isMap {
			if err := r.validate(sub, own); err != nil {
				return err
			}
		}
	}
	return nil
}

// Validate checks values against the schema in a file, and quotes none of them. refs gets what the schema refers to.
func Validate(file string, text []byte, values map[string]any, refs jsonschema.URLLoader) error {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		at := manifest.Origin{File: file}
		if syntax, is := errors.AsType[*json.SyntaxError](err); is {
			at.Line = 1 + bytes.Count(text[:min(int(syntax.Offset), len(text))], []byte("\n"))
		}
		return fmt.Errorf("%s: %w", at, err)
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(refs)
	if err := compiler.AddResource(schemaURL, document); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	schema, err := compiler.Compile(schemaURL)
	if refused, is := errors.AsType[*jsonschema.LoadURLError](err); is {
		return fmt.Errorf("%w; inline it or set helm.skipSchemaValidation", refused.Err)
	} else if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	if invalid, is := errors.AsType[*jsonschema.ValidationError](schema.Validate(values)); is {
		found := violations(invalid)
		slices.Sort(found)
		return fmt.Errorf("%s: the values do not fit the schema: %s", file, strings.Join(slices.Compact(found), "; "))
	}
	return nil
}

// schemaLoader gets the documents that a schema refers to. As in Helm, a URN allows any value.
type schemaLoader struct {
	job  *tool.Job
	file string
}

func (l schemaLoader) Load(address string) (any, error) {
	place := fmt.Sprintf("%s: $ref to %s", l.file, tool.ShortURL(strings.TrimPrefix(address, "file:///")))
	switch scheme, _, _ := strings.Cut(address, ":"); scheme {
	case "urn":
		return true, nil
	case "http", "https":
		data, err := l.job.Download(place, address)
		if err != nil {
			return nil, err
		}
		document, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
		if err != nil {
			return nil, fmt.Errorf("%s: it is not JSON", place)
		}
		return document, nil
	}
	return nil, fmt.Errorf("%s: another schema can be given only by an HTTP or HTTPS address", place)
}

// violations names each value that is wrong and the rule that it breaks, without showing it.
func violations(e *jsonschema.ValidationError) []string {
	var found []string
	for _, cause := range e.Causes {
		found = append(found, violations(cause)...)
	}
	if len(found) > 0 {
		return found
	}
	var rule string
	switch broken := e.ErrorKind.(type) {
	case *kind.Type, *kind.Required, *kind.Enum, *kind.Const, *kind.AdditionalProperties, *kind.DependentRequired,
		*kind.Dependency, *kind.MinItems, *kind.MaxItems, *kind.FalseSchema:
		rule = broken.LocalizedString(message.NewPrinter(language.English))
	case *kind.Pattern:
		rule = "does not match the pattern " + broken.Want
	case *kind.Minimum:
		rule = "is below the minimum of " + broken.Want.RatString()
	case *kind.Maximum:
		rule = "is above the maximum of " + broken.Want.RatString()
	default:
		_, at, _ := strings.Cut(e.SchemaURL, "#")
		rule = "breaks the rule at #" + strings.Join(append([]string{at}, broken.KeywordPath()...), "/")
	}
	if len(e.InstanceLocation) == 0 {
		return []string{rule}
	}
	return []string{strings.Join(e.InstanceLocation, ".") + ": " + rule}
}
