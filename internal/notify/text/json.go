package text

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"
)

var opensJSON = regexp.MustCompile(`^\s*(?:\{|\[\s*[\[{"])`)

// LooksLikeJSON reports whether the template itself opens an object, or a list that is no word in brackets.
func (t Text) LooksLikeJSON() bool { return len(t.Parts) > 0 && opensJSON.MatchString(t.Parts[0]) }

// JSON returns the text as JSON. Between quotes a value is part of the string. Elsewhere it is one JSON value, or a comma.
func (t Text) JSON() string {
	own, inString, afterBackslash := t.shows(escapesJSON), false, false
	return t.join(func(literal, value string) string {
		for _, c := range literal {
			inString = inString != (c == '"' && !afterBackslash)
			afterBackslash = inString && c == '\\' && !afterBackslash
		}
		if !inString {
			return wholeValue(value)
		}
		if !own || !json.Valid([]byte(`"`+value+`"`)) {
			value = quote(value)
			value = value[1 : len(value)-1]
		}
		if afterBackslash {
			// The template's backslash must not pair with one of the value.
			value, afterBackslash = `\`+value, false
		}
		return value
	})
}

func wholeValue(value string) string {
	if json.Valid([]byte(value)) || strings.Trim(value, ", \n") == "" {
		return value
	}
	// Go's quoting, which the function quote uses, has more escapes than JSON.
	if plain, err := strconv.Unquote(value); err == nil {
		return quote(plain)
	}
	return quote(value)
}

func quote(value string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // A string always has a JSON form.
	return strings.TrimSuffix(out.String(), "\n")
}

// Decode reads the text as JSON, unless it is blank. An error quotes none of it.
func (t Text) Decode(into any) error {
	if t.Blank() {
		return nil
	}
	err := json.Unmarshal([]byte(t.JSON()), into)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("it is not JSON once filled in: at byte %d, %w", syntax.Offset, err)
	}
	return err
}

// mark stands around the number of a value while YAML is parsed. Unicode reserves it for a program's own use.
const mark = "\uFDD1"

var marked = regexp.MustCompile(`"` + mark + `\d+` + mark + `"|` + mark + `\d+` + mark)

// DecodeYAML is Decode for a text that may also be YAML. Values are put in after it is parsed.
func (t Text) DecodeYAML(into any) error {
	if t.Blank() || t.LooksLikeJSON() && json.Valid([]byte(t.JSON())) {
		return t.Decode(into)
	}
	// values has each mark's value as a JSON string. whole has those that are JSON already, for a mark that stands alone.
	own, values, whole := t.shows(escapesJSON), map[string]string{}, map[string]string{}
	// line is the template's text since its last line break, with a mark for each value.
	var line string
	outline := t.join(func(literal, value string) string {
		line += literal
		line = line[strings.LastIndexByte(line, '\n')+1:]
		inString := (strings.Count(line, `"`)-strings.Count(line, `\"`))%2 == 1
		number := mark + strconv.Itoa(len(values)) + mark
		if own && !inString && (strings.HasSuffix(line, ": ") || strings.TrimLeft(line, " ") == "- ") && json.Valid([]byte(value)) {
			whole[`"`+number+`"`] = value
		}
		line += mark
		if values[number] = `"` + value + `"`; !own || !inString || !json.Valid([]byte(values[number])) {
			values[number] = quote(value)
		}
		return number
	})
	parsed, err := yaml.YAMLToJSON([]byte(outline))
	if err != nil {
		return fmt.Errorf("it is not YAML once filled in: %w", err)
	}
	return json.Unmarshal(marked.ReplaceAllFunc(parsed, func(found []byte) []byte {
		if value, ok := whole[string(found)]; ok {
			return []byte(value)
		}
		quoted, known := values[strings.Trim(string(found), `"`)]
		switch {
		case !known:
			return found
		case found[0] == '"':
			return []byte(quoted)
		}
		return []byte(quoted[1 : len(quoted)-1])
	}), into)
}
