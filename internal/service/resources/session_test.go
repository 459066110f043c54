package resources

import (
	"testing"
	"unicode/utf8"
)

func TestOutputIsCutOnlyBetweenCharacters(t *testing.T) {
	const output = "a⚓é🙂"
	for cut := range len(output) {
		first, held := wholeRunes([]byte(output[:cut]))
		second, rest := wholeRunes(append(held, output[cut:]...))
		if first+second != output || len(rest) > 0 || !utf8.ValidString(first) {
			t.Errorf("cut at %d: got %q, %q and %q", cut, first, second, rest)
		}
	}
}
