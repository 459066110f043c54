package template

import (
	"regexp"
	"strings"

	"github.com/gosimple/unidecode"
)

// SlugLength leaves room for 13 more characters in a DNS label.
const SlugLength = 50

var (
	notInName = regexp.MustCompile(`[^a-z0-9.-]`)
	notInWord = regexp.MustCompile(`[^a-z0-9]+`)
	spellOut  = strings.NewReplacer("&", "and", "@", "at", `"`, "", "'", "", "’", "", "‒", "-", "–", "-", "—", "-", "―", "-")
)

// Normalize makes a DNS name of a text. Each character that a name cannot have becomes a hyphen.
func Normalize(text string) string {
	name := notInName.ReplaceAllString(strings.ToLower(text), "-")
	return strings.Trim(name[:min(len(name), 253)], "-.")
}

// Slug joins the words of a text with hyphens, in lower-case ASCII. If length is positive, it keeps as many
// whole words as fit, or else the start of the first.
func Slug(text string, length int) string {
	slug := strings.Trim(notInWord.ReplaceAllString(strings.ToLower(unidecode.Unidecode(spellOut.Replace(text))), "-"), "-")
	if length <= 0 || len(slug) <= length {
		return slug
	}
	if end := strings.LastIndexByte(slug[:length+1], '-'); end > 0 {
		return slug[:end]
	}
	return slug[:length]
}
