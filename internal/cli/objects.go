package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/settings"
)

// readObjects returns the objects in a file, or in standard input for "-", with lists taken apart. It asks less
// of an object than manifest.Decode does, since a fragment with no name can still be judged.
func readObjects(file string, streams Streams) (objects []*unstructured.Unstructured, err error) {
	var data []byte
	if file == "-" {
		file = "standard input"
		data, err = io.ReadAll(streams.In)
	} else {
		data, err = os.ReadFile(file)
	}
	if err != nil {
		return nil, err
	}
	documents, err := manifest.Documents(file, data)
	if err != nil {
		return nil, err
	}
	for _, document := range documents {
		if objects, err = addObjects(objects, document.Value); err != nil {
			return nil, fmt.Errorf("%s: %w", document.Origin, err)
		}
	}
	return objects, nil
}

func addObjects(objects []*unstructured.Unstructured, value any) (_ []*unstructured.Unstructured, err error) {
	items, isList := value.([]any)
	if !isList {
		body, ok := value.(map[string]any)
		if !ok {
			return nil, errors.New("expected an object or a list of objects")
		}
		kind, _ := body["kind"].(string)
		if items, isList = body["items"].([]any); !isList || !strings.HasSuffix(kind, "List") {
			return append(objects, &unstructured.Unstructured{Object: body}), nil
		}
	}
	for i, item := range items {
		if objects, err = addObjects(objects, item); err != nil {
			return nil, fmt.Errorf("item %d: %w", i+1, err)
		}
	}
	return objects, nil
}

// readSettingsFile parses the ConfigMap argocd-cm in a file. Without a file it returns the defaults.
func readSettingsFile(file string, streams Streams) (*settings.Settings, error) {
	if file == "" {
		return settings.Defaults(), nil
	}
	objects, err := readObjects(file, streams)
	if err != nil {
		return nil, err
	}
	for _, object := range objects {
		if object.GetKind() != "ConfigMap" || object.GetName() != settings.ArgoCDConfigMap {
			continue
		}
		data := map[string]string{}
		values, _ := object.Object["data"].(map[string]any)
		for key, value := range values {
			text, isText := value.(string)
			if !isText && value != nil {
				return nil, fmt.Errorf("%s: %s must be text; quote it, or write | after the colon", file, key)
			}
			data[key] = text
		}
		return settings.Parse(data, nil, nil)
	}
	return nil, fmt.Errorf("%s holds no ConfigMap named %s", file, settings.ArgoCDConfigMap)
}

// readWithSettings reads a command's file of objects and its --settings.
func readWithSettings(file, settingsFile string, streams Streams) ([]*unstructured.Unstructured, *settings.Settings, error) {
	if file == "-" && settingsFile == "-" {
		return nil, nil, errors.New("only one of the file and --settings can be standard input")
	}
	parsed, err := readSettingsFile(settingsFile, streams)
	if err != nil {
		return nil, nil, err
	}
	objects, err := readObjects(file, streams)
	return objects, parsed, err
}

func nameOfObject(object *unstructured.Unstructured) string {
	return manifest.Key{Kind: object.GetKind(), Namespace: object.GetNamespace(), Name: object.GetName()}.String()
}

// plainLine keeps others' text from starting a new line or steering the terminal.
func plainLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}
