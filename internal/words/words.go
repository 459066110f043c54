// Package words shapes text for messages: counts, short lists, and others' text made short and safe to print.
package words

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// Count returns a number with its noun, as in "1 app" and "2 apps". The noun's plural must end in a plain s.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Some lists up to most names and counts the others, as in "a, b and 3 more".
func Some(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// Shorten cuts text to limit bytes, of which the last three are then an ellipsis. It splits no character.
func Shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit-len("…")], "") + "…"
}

// Plain makes others' text one line that cannot steer a terminal.
func Plain(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}
