// Package template expands the two template languages of an ApplicationSet, within limits of time and memory. Notifications use that of Go.
package template

import (
	"context"
	"fmt"
	"slices"
	"strings"
	gotemplate "text/template"
)

// Row is one set of parameters.
type Row = map[string]any

// Language expands the templates of one run over one set. It parses each text once, and counts the work of
// all expansions together. It is not safe for concurrent use.
type Language struct {
	isGo       bool
	missingKey string
	programs   map[string]program
	functions  gotemplate.FuncMap
	meter      meter
	out        *output
}

// A program is a parsed template. It writes to the language's output.
type program func(row Row, missingKey string) error

const (
	missingKeyError = "missingkey=error"
	// stepsPerParsedByte also bounds the memory of the parsed templates, which are all kept.
	stepsPerParsedByte = 16
)

// Plain returns the language that replaces {{name}}, and leaves unknown names as they are.
func Plain(ctx context.Context) *Language {
	return &Language{programs: map[string]program{}, meter: meter{ctx: ctx}}
}

// Go returns the language of Go templates, with a set's goTemplateOptions.
func Go(ctx context.Context, options []string) (*Language, error) {
	l := Plain(ctx)
	l.isGo, l.missingKey = true, "missingkey=default"
	known := []string{"missingkey=default", "missingkey=invalid", "missingkey=zero", missingKeyError}
	for _, option := range options {
		if !slices.Contains(known, option) {
			return nil, fmt.Errorf("%q is not an option; use one of %s", option, strings.Join(known, ", "))
		}
		l.missingKey = option
	}
	l.functions = l.meter.guard(functions())
	return l, nil
}

// Expand returns text with the row's parameters filled in.
func (l *Language) Expand(text string, row Row) (string, error) {
	if !strings.Contains(text, "{{") {
		return text, nil
	}
	out, err := l.run(text, row, l.missingKey)
	return out.text.String(), err
}

// heldBrace stands for a brace that came from a parameter. Unicode reserves it for a program's own use.
const heldBrace = "\uFDD0"

// ExpandFirst is Expand for a text that will be expanded again. Braces that come from parameters are held,
// so that they start no template, until Release is called on the final text.
func (l *Language) ExpandFirst(text string, row Row) (string, error) {
	return l.expandFirst(text, row, l.missingKey)
}

// ExpandIfKnown is ExpandFirst, but leaves a Go template as it is if the row lacks one of its parameters.
func (l *Language) ExpandIfKnown(text string, row Row) (string, error) {
	expanded, err := l.expandFirst(text, row, missingKeyError)
	// The template package has no types for these errors.
	if err != nil && (strings.Contains(err.Error(), "map has no entry for key") || strings.Contains(err.Error(), "can't evaluate field")) {
		return text, nil
	}
	return expanded, err
}

func (l *Language) expandFirst(text string, row Row, missingKey string) (string, error) {
	if !strings.Contains(text, "{{") {
		return text, nil
	}
	out, err := l.run(text, row, missingKey)
	return out.rewrite(func(v value) string {
		if v.author&writesBraces != 0 {
			return v.text
		}
		return strings.ReplaceAll(v.text, "{", heldBrace)
	}), err
}

// Release gives back the braces that ExpandFirst held.
func Release(text string) string { return strings.ReplaceAll(text, heldBrace, "{") }

func (l *Language) run(text string, row Row, missingKey string) (*output, error) {
	expand, parsed := l.programs[text]
	if !parsed {
		parse := l.parsePlain
		if l.isGo {
			parse = l.parseGo
		}
		err := l.meter.spend(len(text) * stepsPerParsedByte)
		if err == nil {
			expand, err = parse(text)
		}
		if err != nil {
			return &output{}, err
		}
		l.programs[text] = expand
	}
	l.out, l.meter.made = &output{}, 0
	if err := expand(row, missingKey); err != nil {
		return &output{}, err
	}
	return l.out, l.meter.spend(1 + l.out.text.Len()/bytesPerStep)
}
