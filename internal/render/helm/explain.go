package helm

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
)

var (
	// templatePlace matches a template's name in a message, with the line that may follow it.
	templatePlace = regexp.MustCompile(`([^\s"(<:]+/templates/[^\s"):]+)((?::\d+)*)`)
	// leadingPlace matches the engine's ways to begin a message with a place.
	leadingPlace = regexp.MustCompile(`^(?:template: |(?:parse|execution) error (?:at|in) \()([^\s()]+?)\)?: `)
	// tplSource matches where the engine quotes the text given to tpl, which is usually a value.
	tplSource = regexp.MustCompile(`(cannot parse template|error during tpl function execution)(?: for)? "(?:[^"\\]|\\.)*"`)
	// shownValue matches where the template package prints a value that it cannot use.
	shownValue = regexp.MustCompile(`(range can't iterate over|if/with can't use) .*`)
	// sensitiveKey matches the names under which charts keep what ends up in Secrets.
	sensitiveKey = regexp.MustCompile(`(?i)pass|pwd|secret|token|key|credential|auth|cert|dsn|ur[il]|connection`)
)

// explain rewrites the engine's error with the repository's file names, on one line and without values.
func (r *release) explain(err error, files map[string]string) error {
	text := tplSource.ReplaceAllString(err.Error(), "$1")
	text = shownValue.ReplaceAllString(text, "$1 this value")
	text = leadingPlace.ReplaceAllString(text, "$1: ")
	var message strings.Builder
	end := 0
	for _, at := range templatePlace.FindAllStringSubmatchIndex(text, -1) {
		if file, known := files[text[at[2]:at[3]]]; known {
			message.WriteString(r.job.Secrets.Text(text[end:at[0]]) + file + text[at[4]:at[5]])
			end = at[1]
		}
	}
	message.WriteString(r.job.Secrets.Text(text[end:]))
	line := strings.Join(strings.Fields(message.String()), " ")
	if end == 0 {
		return fmt.Errorf("%s: %s", r.home, line)
	}
	return errors.New(line)
}

// hideSensitive hides the values that look secret by their names. Those given
// inline are hidden already, whatever their names; hiding every one in a file
// would leave little of a chart's own messages.
func (r *release) hideSensitive(value any) {
	switch v := value.(type) {
	case common.Values:
		r.hideSensitive(map[string]any(v))
	case map[string]any:
		for name, child := range v {
			if sensitiveKey.MatchString(name) {
				r.job.Hide(child)
			} else {
				r.hideSensitive(child)
			}
		}
	case []any:
		for _, child := range v {
			r.hideSensitive(child)
		}
	}
}
