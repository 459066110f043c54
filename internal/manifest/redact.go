package manifest

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// Masked stands in for a secret value.
const Masked = "(hidden)"

// shortSecret is the length under which a value is hidden only where it stands
// in quotes: blanking every "1" in a message would tell more than it hides.
const shortSecret = 4

// Redactor removes secret values from text. Whatever an API server, a webhook or
// a library says about an object passes through one before it is shown or stored.
type Redactor struct {
	values []string
	// given are the values that were added as secrets in themselves, and not found in an object.
	given []string
	// unknown says that live objects may hold such values which were not added.
	unknown bool
	// Sensitive are the annotations of a Secret whose values are secret too. They are set before anything is added.
	Sensitive []string
}

// Clone returns a Redactor that knows what r does, and learns apart from it. r may be nil.
func (r *Redactor) Clone() *Redactor {
	if r == nil {
		return &Redactor{}
	}
	return &Redactor{slices.Clip(r.values), slices.Clip(r.given), r.unknown, r.Sensitive}
}

// AddObject learns the secret values of a desired object.
func (r *Redactor) AddObject(o *Object) {
	if o != nil && len(o.SecretPaths) > 0 {
		body := o.Body()
		if r.addBody(body, o.SecretPaths); o.GroupKind() == SecretKind {
			r.addSensitive(body)
		}
	}
}

func (r *Redactor) addSensitive(secret map[string]any) {
	for _, name := range r.Sensitive {
		r.addTree(Field(secret, "metadata", "annotations", name))
	}
}

// AddLive learns the secret values of a live object.
func (r *Redactor) AddLive(l *Live) {
	if l != nil && l.GroupKind() == SecretKind {
		body := l.Body()
		r.addBody(body, secretKindPaths)
		r.addSensitive(body)
		// The record of client-side apply may hold values that have been replaced since.
		var last map[string]any
		if record, _ := Field(body, "metadata", "annotations", LastApplied).(string); json.Unmarshal([]byte(record), &last) == nil {
			r.addBody(last, secretKindPaths)
		}
	}
}

func (r *Redactor) addBody(body map[string]any, pointers []string) {
	for _, pointer := range pointers {
		r.addTree(valueAt(body, pointer))
	}
}

// valueAt returns what a JSON pointer leads to, or nil.
func valueAt(value any, pointer string) any {
	for _, step := range SplitPointer(pointer) {
		list, _ := value.([]any)
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(list) {
			value = list[i]
		} else {
			value = Field(value, step)
		}
	}
	return value
}

func (r *Redactor) addTree(value any) {
	switch v := value.(type) {
	case map[string]any:
		for _, child := range v {
			r.addTree(child)
		}
	case []any:
		for _, child := range v {
			r.addTree(child)
		}
	case string:
		r.add(v)
		if plain, err := base64.StdEncoding.DecodeString(v); err == nil {
			r.add(string(plain))
		}
	case nil, bool:
	default:
		text, _ := json.Marshal(v)
		r.add(string(text))
	}
}

// Add learns one value, in the forms in which programs quote it.
func (r *Redactor) Add(value string) {
	known := len(r.values)
	r.add(value)
	r.given = append(r.given, r.values[known:]...)
}

func (r *Redactor) add(value string) {
	if value == "" {
		return
	}
	if len(value) < shortSecret {
		quoted := strconv.Quote(value)
		r.values = append(append(r.values, quoted), escaped(quoted)...)
		return
	}
	r.values = append(r.values, value, base64.StdEncoding.EncodeToString([]byte(value)))
	if inURL := url.QueryEscape(value); inURL != value {
		r.values = append(r.values, inURL, strings.ReplaceAll(inURL, "+", "%20"))
	}
	for _, once := range escaped(value) {
		// The API server quotes a whole patch, which is JSON already.
		r.values = append(append(r.values, once), escaped(once)...)
	}
	for line := range strings.Lines(value) {
		if line = strings.TrimSpace(line); len(line) >= 4*shortSecret || line == strings.TrimSpace(value) && line != "" {
			r.values = append(r.values, line)
		}
	}
}

// escaped returns what stands between the quotes when Go or JSON quotes a text, where that is not the text itself.
func escaped(text string) []string {
	quoted := strconv.Quote(text)
	asJSON, _ := json.Marshal(text)
	forms := slices.Compact([]string{quoted[1 : len(quoted)-1], string(asJSON[1 : len(asJSON)-1])})
	return slices.DeleteFunc(forms, func(form string) bool { return form == text })
}

// Text returns text without the values that r has learnt. It does not change r.
func (r *Redactor) Text(text string) string { return hide(text, r.values) }

// TextAnd is Text that also hides some spans, each given as the offsets of its start and its end.
func (r *Redactor) TextAnd(text string, spans [][2]int) string { return hide(text, r.values, spans...) }

func hide(text string, values []string, spans ...[2]int) string {
	if len(spans) == 0 && !slices.ContainsFunc(values, func(value string) bool { return strings.Contains(text, value) }) {
		return text
	}
	// All are found before any is replaced, so that no part is left of values that overlap.
	secret := make([]bool, len(text))
	for _, span := range spans {
		for i := span[0]; i < span[1]; i++ {
			secret[i] = true
		}
	}
	for _, value := range values {
		for from, marked := 0, 0; ; from++ {
			i := strings.Index(text[from:], value)
			if i < 0 {
				break
			}
			from += i
			for marked = max(marked, from); marked < from+len(value); marked++ {
				secret[marked] = true
			}
		}
	}
	var shown strings.Builder
	for i := range len(text) {
		if !secret[i] {
			shown.WriteByte(text[i])
		} else if i == 0 || !secret[i-1] {
			shown.WriteString(Masked)
		}
	}
	return shown.String()
}

// SplitPointer returns the steps of a JSON pointer.
func SplitPointer(pointer string) []string {
	steps := strings.Split(pointer, "/")[1:]
	for i, step := range steps {
		steps[i] = strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~")
	}
	return steps
}
