package template

import (
	"fmt"
	"strings"
)

// maxOutput is more than the API server stores for a whole object.
const maxOutput = 2 << 20

var errOutput = fmt.Errorf("the template gives more than %d MiB of text", maxOutput>>20)

// intent says what syntax the author of an action has asked it to print.
type intent int

const (
	writesBraces intent = 1 << iota
	writesLines
)

// A value is a part of the output that was computed, and not written in the template.
type value struct {
	start  int
	text   string
	author intent
}

// output is an expanded text that knows which parts of it are values.
type output struct {
	text   strings.Builder
	values []value
	// next describes the next write, if that is a value.
	next *intent
}

func (o *output) Write(p []byte) (int, error) {
	start := o.text.Len()
	if start+len(p) > maxOutput {
		return 0, errOutput
	}
	o.text.Write(p)
	if o.next != nil && len(p) > 0 {
		o.values = append(o.values, value{start, string(p), *o.next})
	}
	o.next = nil
	return len(p), nil
}

// rewrite returns the text with each value replaced.
func (o *output) rewrite(replace func(value) string) string {
	var result strings.Builder
	text, done := o.text.String(), 0
	for _, v := range o.values {
		result.WriteString(text[done:v.start])
		result.WriteString(replace(v))
		done = v.start + len(v.text)
	}
	result.WriteString(text[done:])
	return result.String()
}
