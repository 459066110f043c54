package report

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
	"go.yaml.in/yaml/v3"
)

// line is one line of a step's diff.
type line struct {
	// sign is +, -, ~, or a space for context.
	sign byte
	text string
}

// diffLines returns what a step changes. With split, an old and a new value take a line each.
func (s *Step) diffLines(split bool) (lines []line) {
	if s.Object != nil {
		lines = block('+', "", s.Object)
	}
	for _, c := range s.Changes {
		lines = append(lines, c.lines(split)...)
	}
	return lines
}

func (c FieldChange) lines(split bool) []line {
	before, wasText := c.Before.(string)
	after, isText := c.After.(string)
	switch {
	case c.Before == nil:
		return field('+', c.Path, c.After)
	case c.After == nil:
		return field('-', c.Path, c.Before)
	case wasText && isText && before != after && strings.Contains(before+after, "\n"):
		return append([]line{{'~', c.Path + ":"}}, textDiff(before, after)...)
	case wasText && isText && before == after && strings.Contains(before, "\n"):
		return []line{{'~', c.Path + ": (changes only in what is hidden)"}}
	case short(c.Before) && short(c.After):
		if split {
			return append(field('-', c.Path, c.Before), field('+', c.Path, c.After)...)
		}
		return []line{{'~', c.Path + ": " + inline(c.Before) + " -> " + inline(c.After)}}
	}
	return append([]line{{'~', c.Path + ":"}}, textDiff(asYAML(c.Before), asYAML(c.After))...)
}

func field(sign byte, path string, value any) []line {
	if short(value) {
		return []line{{sign, path + ": " + inline(value)}}
	}
	return append([]line{{sign, path + ":"}}, block(sign, "  ", value)...)
}

// short reports whether a value is shown on the line of its path.
func short(value any) bool {
	switch v := value.(type) {
	case map[string]any:
		return len(v) == 0
	case []any:
		return len(v) == 0
	case string:
		return !strings.Contains(v, "\n")
	}
	return true
}

// inline returns a value as JSON on one line, which tells the text "1" from the number.
func inline(value any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(value) != nil {
		return fmt.Sprint(value)
	}
	return strings.TrimSuffix(out.String(), "\n")
}

func asYAML(value any) string {
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if encoder.Encode(value) != nil || encoder.Close() != nil {
		return inline(value) + "\n"
	}
	return out.String()
}

func block(sign byte, indent string, value any) (lines []line) {
	text, isText := value.(string)
	if isText {
		indent += "| "
	} else {
		text = asYAML(value)
	}
	for each := range strings.Lines(text) {
		lines = append(lines, line{sign, indent + strings.TrimSuffix(each, "\n")})
	}
	return lines
}

// textDiff returns the lines that differ, and a few around them.
func textDiff(before, after string) (lines []line) {
	if !strings.HasSuffix(before, "\n") && !strings.HasSuffix(after, "\n") {
		before, after = before+"\n", after+"\n"
	}
	const header = 3
	unified := strings.Split(string(diff.Diff("a", []byte(before), "b", []byte(after))), "\n")
	for _, each := range unified[min(header, len(unified)):] {
		switch {
		case each == "":
		case each[0] == '@':
			lines = append(lines, line{' ', "  " + each})
		case each[0] == '\\':
			lines = append(lines, line{' ', "  (no newline at the end)"})
		default:
			lines = append(lines, line{each[0], "  | " + each[1:]})
		}
	}
	return lines
}
