package lint

import (
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/words"
)

// WriteText writes each finding with its fix, and then the counts.
func (r Report) WriteText(w io.Writer) error {
	var text strings.Builder
	counts := map[Severity]int{}
	for _, f := range r.Findings {
		counts[f.Severity]++
		line := fmt.Sprintf("%s: %s: %s [%s]", manifest.Origin{File: f.File, Line: f.Line}, f.Severity, f.Message, f.Rule)
		text.WriteString(words.Plain(line) + "\n    " + words.Plain(f.Fix) + "\n")
	}
	var totals []string
	for _, severity := range slices.Backward(Severities) {
		if counts[severity] > 0 {
			totals = append(totals, words.Count(counts[severity], string(severity)))
		}
	}
	if len(totals) == 0 {
		totals = []string{"No findings"}
	}
	_, err := fmt.Fprintf(w, "%s%s in %s.\n", &text, strings.Join(totals, ", "), words.Count(r.Objects, "object"))
	return err
}

// WriteJSON writes the report as one object.
func (r Report) WriteJSON(w io.Writer) error { return writeJSON(w, r) }

// WriteSARIF writes the report as SARIF 2.1.0. Its files must be relative to the repository's root.
func (r Report) WriteSARIF(w io.Writer) error {
	type object = map[string]any
	rules := make([]object, len(Rules))
	for i, rule := range Rules {
		rules[i] = object{
			"id":                   rule.ID,
			"shortDescription":     object{"text": rule.Summary},
			"fullDescription":      object{"text": rule.Summary + "."},
			"help":                 object{"text": rule.Fix},
			"defaultConfiguration": object{"level": rule.Severity},
		}
	}
	results := make([]object, len(r.Findings))
	for i, f := range r.Findings {
		uri := url.URL{Path: f.File}
		results[i] = object{
			"ruleId":    f.Rule,
			"ruleIndex": slices.IndexFunc(Rules, func(rule Rule) bool { return rule.ID == f.Rule }),
			"level":     f.Severity,
			"message":   object{"text": strings.TrimSuffix(f.Message, ".") + ". " + f.Fix},
			"locations": []object{{"physicalLocation": object{
				"artifactLocation": object{"uri": uri.String(), "uriBaseId": "%SRCROOT%"},
				// GitHub shows no result that lacks a line.
				"region": object{"startLine": max(f.Line, 1)},
			}}},
		}
	}
	return writeJSON(w, object{
		"$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
		"version": "2.1.0",
		"runs":    []object{{"tool": object{"driver": object{"name": "moor lint", "rules": rules}}, "results": results}},
	})
}

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
