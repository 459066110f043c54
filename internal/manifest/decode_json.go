package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// maxDepth bounds nesting, well below the point where JSON decoders give up.
const maxDepth = 1000

var errTooDeep = fmt.Errorf("nested more than %d levels deep", maxDepth)

// parseJSON reads one or more JSON values.
func (s section) parseJSON() ([]parsed, error) {
	decoder := json.NewDecoder(bytes.NewReader(s.text))
	decoder.UseNumber()
	outliner := jsonOutliner{text: s.text, line: s.line}
	var documents []parsed
	for {
		var value any
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, s.jsonError(err, int(decoder.InputOffset()))
		}
		outline := outliner.value(outlineDepth)
		value, err := withNumbers(value, 0)
		if err != nil {
			return nil, &lineError{outline.Line, err.Error()}
		}
		documents = append(documents, parsed{value: value, outline: outline})
		outliner.at = int(decoder.InputOffset())
	}
}

var quotedCharacter = regexp.MustCompile(`^invalid character '.+?' (in literal .*)?`)

// jsonError describes why the value that starts at an offset could not be read.
func (s section) jsonError(err error, start int) error {
	var syntax *json.SyntaxError
	// Unmarshal counts its offset exactly, which a Decoder does not.
	if errors.Is(err, io.ErrUnexpectedEOF) || !errors.As(json.Unmarshal(s.text[start:], new(any)), &syntax) {
		return &lineError{s.line + countLines(bytes.TrimRight(s.text, " \t\n")), "invalid JSON: it ends in the middle of a value"}
	}
	at := max(start+int(syntax.Offset)-1, 0)
	problem := quotedCharacter.ReplaceAllString(syntax.Error(), "unexpected character ")
	return &lineError{s.line + countLines(s.text[:at]), "invalid JSON: " + strings.TrimSpace(problem)}
}

// withNumbers replaces each json.Number in value, in place.
func withNumbers(value any, depth int) (_ any, err error) {
	if depth > maxDepth {
		return nil, errTooDeep
	}
	switch v := value.(type) {
	case json.Number:
		if whole, err := v.Int64(); err == nil {
			return whole, nil
		}
		f, _ := v.Float64() // Out of range gives an infinity, which number refuses.
		return number(f)
	case map[string]any:
		for key, item := range v {
			if _, isText := item.(string); isText {
				continue
			}
			if v[key], err = withNumbers(item, depth+1); err != nil {
				return nil, err
			}
		}
	case []any:
		for i, item := range v {
			if v[i], err = withNumbers(item, depth+1); err != nil {
				return nil, err
			}
		}
	}
	return value, nil
}

// number returns f as an int64 if it is whole.
func number(f float64) (any, error) {
	switch {
	case math.IsInf(f, 0) || math.IsNaN(f):
		return nil, errors.New("a number is infinite or undefined, which Kubernetes cannot store; quote it")
	case f == math.Trunc(f) && math.Abs(f) < math.MaxInt64:
		return int64(f), nil
	}
	return f, nil
}

// outlineDepth reaches the items of a List and the labels of an object.
const outlineDepth = 3

// jsonOutliner finds the lines of keys and items in JSON that is known to be valid.
type jsonOutliner struct {
	text     []byte
	at, line int
}

// value passes over the next value and returns its outline, down to a depth.
func (o *jsonOutliner) value(depth int) *yaml.Node {
	o.skipPunctuation()
	node := &yaml.Node{Kind: yaml.ScalarNode, Line: o.line}
	switch first := o.text[o.at]; {
	case first == '"':
		o.skipString()
	case first != '{' && first != '[':
		for o.at++; o.at < len(o.text) && bytes.IndexByte([]byte(",]} \t\n"), o.text[o.at]) < 0; {
			o.at++
		}
	case depth == 0:
		o.skipNested()
	default:
		node.Kind = yaml.SequenceNode
		if first == '{' {
			node.Kind = yaml.MappingNode
		}
		o.at++
		for o.skipPunctuation(); o.text[o.at] != '}' && o.text[o.at] != ']'; o.skipPunctuation() {
			if first == '{' {
				start := o.at
				o.skipString()
				node.Content = append(node.Content, &yaml.Node{Kind: yaml.ScalarNode, Line: o.line, Value: string(o.text[start+1 : o.at-1])})
			}
			node.Content = append(node.Content, o.value(depth-1))
		}
		o.at++
	}
	return node
}

func (o *jsonOutliner) skipPunctuation() {
	for ; ; o.at++ {
		switch o.text[o.at] {
		case '\n':
			o.line++
		case ' ', '\t', ',', ':':
		default:
			return
		}
	}
}

func (o *jsonOutliner) skipString() {
	for o.at++; o.text[o.at] != '"'; o.at++ {
		if o.text[o.at] == '\\' {
			o.at++
		}
	}
	o.at++
}

func (o *jsonOutliner) skipNested() {
	for open := 0; ; {
		switch o.text[o.at] {
		case '"':
			o.skipString()
			continue
		case '\n':
			o.line++
		case '{', '[':
			open++
		case '}', ']':
			open--
		}
		if o.at++; open == 0 {
			return
		}
	}
}
