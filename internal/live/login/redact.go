package login

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

const (
	hidden = "(hidden)"
	// quoteBytes is how much of what another program said goes into an error.
	quoteBytes = 400
)

var (
	longWord      = regexp.MustCompile(`[\w+/=%~.-]{32,}`)
	longRun       = regexp.MustCompile(`[[:alnum:]]{24,}`)
	urlLogin      = regexp.MustCompile(`://[^/\s]*@`)
	secretName    = regexp.MustCompile(`(?i)secret|passw|(token|key|key_id|credentials_json)$`)
	plausiblePath = regexp.MustCompile(`^[./~][\w./~ -]{0,200}$`)
)

// quote makes what another program said fit for an app's status, which tenants read.
// It hides the secrets that Moor knows, and whatever looks like a token.
func quote(text string, secrets []string) string {
	// The longest goes first, or a secret that holds another would show in part.
	for _, secret := range slices.SortedFunc(slices.Values(secrets), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		if secret = strings.TrimSpace(secret); secret != "" {
			text = strings.ReplaceAll(text, secret, hidden)
		}
	}
	text = urlLogin.ReplaceAllString(text, "://"+hidden+"@")
	text = longWord.ReplaceAllStringFunc(text, func(word string) string {
		mixed := word != strings.ToLower(word) && word != strings.ToUpper(word)
		if strings.ContainsAny(word, "0123456789") && (mixed || longRun.MatchString(word)) {
			return hidden
		}
		return word
	})
	text = strings.Join(strings.Fields(text), " ")
	if len(text) > quoteBytes {
		// Some programs give the cause first, and some after a stack trace.
		text = text[:quoteBytes/2] + " ... " + text[len(text)-quoteBytes/2:]
	}
	return strings.ToValidUTF8(text, "")
}
