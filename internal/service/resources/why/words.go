package why

import (
	"strings"
	"time"
	"unicode"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/words"
)

const (
	// shown is how many of any list are spelt out.
	shown = 4
	// maxText bounds a line, in characters.
	maxText = 600
)

// oneLine makes one line of another program's text, with at most limit characters.
func oneLine(text string, limit int) string {
	text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return text
}

func sentence(text string) string {
	if text = oneLine(text, maxText); strings.HasSuffix(text, ".") || strings.HasSuffix(text, "…") {
		return text
	}
	return text + "."
}

// because joins a statement and its cause, if that is known.
func because(statement, cause string) string {
	if cause == "" {
		return statement
	}
	return statement + ": " + cause
}

func (f Facts) ago(t time.Time) string {
	if age := f.Now.Sub(t); age >= time.Second {
		return duration.ShortHumanDuration(age) + " ago"
	}
	return "just now"
}

// some returns the first lines of a list, and one that counts the rest.
func some(lines []string, noun string) []string {
	if len(lines) <= shown+1 {
		return lines
	}
	return append(lines[:shown:shown], "and "+words.Count(len(lines)-shown, "more "+noun))
}

// atMost is some for reasons. next is the command that shows them all.
func atMost(reasons []rpc.Reason, topic rpc.Topic, noun, next string) []rpc.Reason {
	if len(reasons) <= shown+1 {
		return reasons
	}
	return append(reasons[:shown:shown], rpc.Reason{Topic: topic, Text: "And " + words.Count(len(reasons)-shown, "more "+noun) + ".", Next: next})
}
