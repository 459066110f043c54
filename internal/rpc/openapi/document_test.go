package main

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	openapi "github.com/google/gnostic-models/openapiv3"

	"github.com/moorcd/moor/internal/rpc"
)

func TestTheDocumentIsValidAndWhole(t *testing.T) {
	data, err := generate("../../..")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := openapi.ParseDocument(data); err != nil {
		t.Errorf("%.2000v", err)
	}
	var d struct {
		Paths map[string]map[string]struct {
			OperationID string
			Security    *[]any
			Parameters  []struct{ Name, In string }
		}
		Components map[string]map[string]any
	}
	if err := json.Unmarshal(data, &d); err != nil {
		t.Fatal(err)
	}
	for _, ref := range regexp.MustCompile(`"#/components/(\w+)/([^"]*)"`).FindAllStringSubmatch(string(data), -1) {
		if d.Components[ref[1]][ref[2]] == nil {
			t.Errorf("%s leads nowhere", ref[0])
		}
	}
	public, ids := map[string]bool{}, map[string]bool{}
	for path, operations := range d.Paths {
		for verb, operation := range operations {
			public[verb+variable.ReplaceAllString(path, "{}")] = operation.Security != nil
			if id := operation.OperationID; id != "" && ids[id] {
				t.Errorf("two operations are called %s", id)
			}
			ids[operation.OperationID] = true
			left := path
			for _, parameter := range operation.Parameters {
				if parameter.In == "path" {
					left = strings.Replace(left, "{"+parameter.Name+"}", "", 1)
				}
			}
			if strings.Contains(left, "{") {
				t.Errorf("%s %s lacks a parameter", verb, path)
			}
		}
	}
	for _, m := range rpc.Methods() {
		for _, route := range m.Routes {
			if got, listed := public[strings.ToLower(route.Verb)+variable.ReplaceAllString(route.Path, "{}")]; !listed || got != m.Public {
				t.Errorf("%v: listed %t, public %t", route, listed, got)
			}
		}
	}
	if text := string(data); !strings.Contains(text, "MoorVersion is Moor's own.") || strings.Contains(text, "kubebuilder") {
		t.Error("the descriptions are not the prose of the comments")
	}
}
