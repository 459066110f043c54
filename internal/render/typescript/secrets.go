package typescript

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/render/tool"
)

const (
	// shortSecret is the length under which a secret counts only as a whole value, as in manifest.Redactor.
	shortSecret = 4
	// shortPart is the length under which a piece of a secret's encoding would be found by chance.
	shortPart = 6
	// shortLine is the same for a line of a secret.
	shortLine = 16
)

// secrets follows secret values through a run. They stay plain strings to the
// program, so that templates and charts can use them, and are found again by their text.
type secrets struct {
	// marked were given to secret, here or in the app whose outputs they are.
	marked []string
	// derived are the calls of the SDK's encoders, in order. Their input may be marked only later.
	derived []derivation
}

type derivation struct{ from, to string }

func (s *secrets) mark(value any) {
	tool.EachLeaf(value, func(text string) {
		if text != "" {
			s.marked = append(s.marked, text)
		}
	})
}

// inherit marks those of another app's outputs that hold one of its secrets.
func (s *secrets) inherit(outputs any, theirs []string) {
	tool.EachLeaf(outputs, func(text string) {
		if holdsAny(text, theirs) {
			s.mark(text)
		}
	})
}

// derive notes that to is secret if from holds a secret, and returns it.
func (s *secrets) derive(from, to string) string {
	s.derived = append(s.derived, derivation{from, to})
	return to
}

// conceal keeps all secrets out of the job's messages, and returns them in each form that an object may hold.
func (s *secrets) conceal(job *tool.Job) []string {
	var all []string
	for _, value := range slices.Concat(s.marked, job.Concealed()) {
		all = append(all, forms(value)...)
	}
	for _, d := range s.derived {
		if holdsAny(d.from, all) {
			// Not its lines: most of those in a YAML file are no secret.
			all = append(append(all, d.to), base64Parts(d.to)...)
		}
	}
	slices.Sort(all)
	all = slices.Compact(all)
	for _, value := range all {
		job.Conceal(value)
	}
	return all
}

// forms returns a secret, and what stands for it inside a URL, JSON, YAML or the base64 of a longer text.
func forms(secret string) []string {
	if len(secret) < shortSecret {
		return []string{secret}
	}
	var asJSON strings.Builder
	encoder := json.NewEncoder(&asJSON)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(secret) // A string always encodes.
	htmlSafe, _ := json.Marshal(secret)
	inQuery := url.QueryEscape(secret)
	found := []string{
		secret, asJSON.String()[1 : asJSON.Len()-2], string(htmlSafe[1 : len(htmlSafe)-1]),
		strings.ReplaceAll(secret, "'", "''"), inQuery, asURIComponent.Replace(inQuery),
	}
	for line := range strings.Lines(secret) {
		// YAML indents each line.
		if line = strings.TrimSpace(line); len(line) >= shortLine {
			found = append(found, line)
		}
	}
	slices.Sort(found)
	found = slices.Compact(found)
	for _, form := range found {
		found = append(found, base64Parts(form)...)
	}
	return found
}

// asURIComponent turns Go's escaping of a query into that of encodeURIComponent.
var asURIComponent = strings.NewReplacer("+", "%20", "%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*")

// base64Parts returns the characters that text alone decides, for each of the three offsets at which a longer text may have it.
func base64Parts(text string) []string {
	var parts []string
	for offset := range 3 {
		encoded := base64.RawStdEncoding.EncodeToString(append(make([]byte, offset), text...))
		if first, end := (offset*8+5)/6, (offset+len(text))*8/6; end-first >= shortPart {
			parts = append(parts, encoded[first:end])
		}
	}
	return parts
}

func holdsAny(text string, secrets []string) bool {
	return slices.ContainsFunc(secrets, func(secret string) bool {
		return text == secret || len(secret) >= shortSecret && strings.Contains(text, secret)
	})
}

// check refuses a secret in a place that cannot be masked.
func (s *secrets) check(body map[string]any) error {
	if len(s.marked) == 0 {
		return nil
	}
	for _, field := range []string{"name", "generateName", "namespace"} {
		if name, _ := manifest.Field(body, "metadata", field).(string); holdsAny(name, s.marked) {
			return fmt.Errorf("metadata.%s holds a secret value, and names cannot be masked", field)
		}
	}
	if s.isInKey(body) {
		return errors.New("a secret value is used as the name of a field, and those cannot be masked")
	}
	return nil
}

func (s *secrets) isInKey(value any) bool {
	switch v := value.(type) {
	case []any:
		return slices.ContainsFunc(v, s.isInKey)
	case map[string]any:
		isSecret := func(key string) bool { return len(key) >= shortSecret && holdsAny(key, s.marked) }
		return slices.ContainsFunc(slices.Collect(maps.Keys(v)), isSecret) || s.isInKey(slices.Collect(maps.Values(v)))
	}
	return false
}
