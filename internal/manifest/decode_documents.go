package manifest

import (
	"bytes"
	"fmt"
	"regexp"

	"go.yaml.in/yaml/v3"
)

// Document is one YAML document or JSON value of a file.
type Document struct {
	// Value is made of map[string]any, []any, string, bool, int64, float64 and nil.
	Value any
	// Origin is the document's first line of content.
	Origin Origin
}

// Documents reads a YAML stream, JSON or JSON Lines in any encoding that Text
// accepts, and leaves out empty documents. Values are those that kubectl would
// see, so a key that is written twice has its last value. A second top-level
// kind or apiVersion is an error, because an object would vanish and be pruned.
// Errors name the file and line and never quote a value.
func Documents(file string, data []byte) ([]Document, error) {
	text, err := Text(data)
	if err != nil {
		return nil, inFile(file, err)
	}
	var documents []Document
	for d, err := range parse(text) {
		if err != nil {
			return nil, inFile(file, err)
		}
		documents = append(documents, Document{Value: d.value, Origin: Origin{File: file, Line: d.line(d.outline)}})
	}
	return documents, nil
}

// parsed is a document along with what is needed to find the line of a field.
type parsed struct {
	value any
	// outline has the document's keys and their lines. It may lack the deeper levels.
	outline *yaml.Node
	// offset is added to the outline's lines to get the file's.
	offset int
}

func (p parsed) line(node *yaml.Node) int { return node.Line + p.offset }

// parse yields the non-empty documents of text, and stops after an error.
// Taking them one by one keeps only one syntax tree in memory.
func parse(text []byte) func(yield func(parsed, error) bool) {
	return func(yield func(parsed, error) bool) {
		values := newYAMLValues(len(text))
		for _, s := range sections(text) {
			documents, err := s.parse(values)
			if err != nil {
				yield(parsed{}, err)
				return
			}
			for _, d := range documents {
				if d.value == nil {
					continue
				}
				if err := d.checkSingle(); !yield(d, err) || err != nil {
					return
				}
			}
		}
	}
}

// checkSingle finds two objects that were run together.
func (p parsed) checkSingle() error {
	if p.outline.Kind != yaml.MappingNode {
		return nil
	}
	first := map[string]int{}
	for i := 0; i < len(p.outline.Content); i += 2 {
		key := p.outline.Content[i]
		if key.Value != "kind" && key.Value != "apiVersion" {
			continue
		}
		if line, seen := first[key.Value]; seen {
			return &lineError{p.line(key), fmt.Sprintf("%s is already set on line %d; put a line with --- between objects", key.Value, line)}
		}
		first[key.Value] = p.line(key)
	}
	return nil
}

// section is the text between two document markers.
type section struct {
	text []byte
	// line is the file's line on which text starts.
	line int
}

// sections splits at document markers, which YAML allows nowhere else at the
// start of a line. As with kubectl, an anchor ends with its document and JSON
// may stand between markers.
func sections(text []byte) []section {
	var all []section
	start, startLine, at, number := 0, 1, 0, 0
	hasContent := false
	for line := range bytes.Lines(text) {
		number++
		if isMarker(line) {
			if hasContent {
				all = append(all, section{text[start:at], startLine})
			}
			start, startLine = at+3, number
			if hasContent = !isBlank(line[3:]); !hasContent {
				start, startLine = at+len(line), number+1
			}
		} else if !hasContent {
			if hasContent = !isBlank(line) && !isDirective(line); !hasContent {
				start, startLine = at+len(line), number+1
			}
		}
		at += len(line)
	}
	if hasContent {
		all = append(all, section{text[start:], startLine})
	}
	return all
}

func isMarker(line []byte) bool {
	if !bytes.HasPrefix(line, []byte("---")) && !bytes.HasPrefix(line, []byte("...")) {
		return false
	}
	// kubectl takes "---#" for a marker too, and charts that trim white space produce it.
	return len(line) == 3 || line[3] == '\n' || line[3] == ' ' || line[3] == '\t' || line[3] == '#'
}

func isBlank(line []byte) bool {
	line = bytes.TrimLeft(line, " \t\n")
	return len(line) == 0 || line[0] == '#'
}

func isDirective(line []byte) bool {
	return bytes.HasPrefix(line, []byte("%YAML ")) || bytes.HasPrefix(line, []byte("%TAG "))
}

var (
	jsonStart      = regexp.MustCompile(`^[\s\[]*\{\s*"`)
	conflictMarker = regexp.MustCompile(`(?m)^(<{7}|>{7})( |$)`)
)

func (s section) parse(values *yamlValues) ([]parsed, error) {
	var jsonErr error
	if text := bytes.TrimLeft(s.text, " \t"); text[0] == '{' || text[0] == '[' {
		documents, err := s.parseJSON()
		if err == nil {
			return documents, nil
		}
		jsonErr = err
	}
	document, err := s.parseYAML(values)
	if err == nil {
		return []parsed{document}, nil
	}
	if at := conflictMarker.FindIndex(s.text); at != nil {
		return nil, &lineError{s.line + countLines(s.text[:at[0]]), "unresolved merge conflict"}
	}
	if jsonErr != nil && jsonStart.Match(s.text) {
		return nil, jsonErr
	}
	return nil, err
}
