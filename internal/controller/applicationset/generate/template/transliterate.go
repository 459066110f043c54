package template

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// transliterate takes the accents off Latin letters, and drops whatever else is not ASCII.
func transliterate(text string) string {
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII {
			return -1
		}
		return r
	}, norm.NFKD.String(text))
}
