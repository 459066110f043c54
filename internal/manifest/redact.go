package manifest

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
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
}

// AddObject learns the secret values of a desired object.
func (r *Redactor) AddObject(o *Object) {
	if o != nil && len(o.SecretPaths) > 0 {
		r.addBody(o.Body(), o.SecretPaths)
	}
}

// AddLive learns the secret values of a live object.
func (r *Redactor) AddLive(l *Live) {
	if l != nil && l.GroupKind() == SecretKind {
		r.addBody(l.Body(), secretKindPaths)
	}
}

func (r *Redactor) addBody(body map[string]any, pointers []string) {
	for _, pointer := range pointers {
		r.addTree(Field(body, SplitPointer(pointer)...))
	}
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
		r.Add(v)
		if plain, err := base64.StdEncoding.DecodeString(v); err == nil {
			r.Add(string(plain))
		}
	case nil, bool:
	default:
		text, _ := json.Marshal(v)
		r.Add(string(text))
	}
}

// Add learns one value, in the forms in which programs quote it.
func (r *Redactor) Add(value string) {
	if value == "" {
		return
	}
	quoted := strconv.Quote(value)
	if len(value) < shortSecret {
		r.values = append(r.values, quoted)
		return
	}
	asJSON, _ := json.Marshal(value)
	r.values = append(r.values, value, quoted[1:len(quoted)-1], string(asJSON[1:len(asJSON)-1]),
		base64.StdEncoding.EncodeToString([]byte(value)))
	for line := range strings.Lines(value) {
		if line = strings.TrimSpace(line); len(line) >= 4*shortSecret || line == strings.TrimSpace(value) && line != "" {
			r.values = append(r.values, line)
		}
	}
}

// Text returns text without the values that r has learnt.
func (r *Redactor) Text(text string) string {
	// Longest first, so that no part of a long value is left beside a short one.
	slices.SortFunc(r.values, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	r.values = slices.Compact(r.values)
	for _, value := range r.values {
		text = strings.ReplaceAll(text, value, Masked)
	}
	return text
}

// SplitPointer returns the steps of a JSON pointer.
func SplitPointer(pointer string) []string {
	steps := strings.Split(pointer, "/")[1:]
	for i, step := range steps {
		steps[i] = strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~")
	}
	return steps
}
