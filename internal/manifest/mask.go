package manifest

import (
	"encoding/base64"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// distinctSecret is the length from which a value in a Secret is no word that a name could hold by chance.
const distinctSecret = 12

var (
	base64Run = regexp.MustCompile(`[A-Za-z0-9+/]{8,}={0,2}`)
	urlLogin  = regexp.MustCompile(`(?i)([a-z][a-z0-9+.-]*://)([^\s/?#"'<>]+|[^\s/?#"'<>@:]*:[^\s"'<>@]*)@`)
	portFirst = regexp.MustCompile(`^[^:]*:[0-9]+/`)
)

// Prose is Text for what is to be published. It also hides the logins in URLs, and any base64 that holds a secret among other things.
func (r *Redactor) Prose(text string) string {
	// Whole values come first: one that has lost a part would not be found.
	text = r.Text(text)
	if len(r.values) > 0 {
		text = base64Run.ReplaceAllStringFunc(text, func(run string) string {
			if plain, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(run, "=")); err == nil && r.Text(string(plain)) != string(plain) {
				return Masked
			}
			return run
		})
	}
	if strings.Contains(text, "://") {
		text = urlLogin.ReplaceAllStringFunc(text, withoutLogin)
	}
	return text
}

// withoutLogin takes the start of a URL, up to an @. The user of an SSH address stays, as does a path that holds an @.
func withoutLogin(start string) string {
	scheme, login, _ := strings.Cut(start, "://")
	if strings.EqualFold(scheme, "ssh") && !strings.Contains(login, ":") || portFirst.MatchString(login) {
		return start
	}
	return scheme + "://" + Masked + "@"
}

// Name is Text for the name of an object or a field. It spares the short values of Secrets: the user
// "postgres" is no reason to hide which StatefulSet is deleted, and hiding it would give the value away.
func (r *Redactor) Name(name string) string {
	hidden := slices.Clip(r.given)
	for _, value := range r.values {
		if len(value) >= distinctSecret && strings.Contains(name, value) {
			hidden = append(hidden, value)
		}
	}
	return hide(name, hidden)
}

// Given reports whether secrets went into the objects that were not found in them, and so could be in any field.
func (r *Redactor) Given() bool { return len(r.given) > 0 || r.unknown }

// ExpectUnknown tells r that an earlier render may have taken in secrets which cannot be learnt.
func (r *Redactor) ExpectUnknown() { r.unknown = true }

// Value returns a copy of a decoded value that may be published. Hidden are: all below the JSON pointers,
// records of client-side apply, the data of Secrets that it holds, and what Prose hides.
func (r *Redactor) Value(value any, pointers []string) any {
	return masker{Redactor: r}.mask(value, splitPointers(pointers))
}

// Patch is Value for a body whose lists are in the order of the live object, and not of the one that the pointers are for.
func (r *Redactor) Patch(value any, pointers []string) any {
	return masker{Redactor: r, anyPosition: true}.mask(value, splitPointers(pointers))
}

func splitPointers(pointers []string) (paths [][]string) {
	for _, pointer := range pointers {
		paths = append(paths, SplitPointer(pointer))
	}
	return paths
}

type masker struct {
	*Redactor
	anyPosition bool
}

// below returns what is left of the paths that begin with a step. A path that has ended covers all below it.
func below(paths [][]string, step string, anyStep bool) (rest [][]string) {
	for _, path := range paths {
		if len(path) == 0 {
			return [][]string{nil}
		} else if anyStep || path[0] == step {
			rest = append(rest, path[1:])
		}
	}
	return rest
}

func (m masker) mask(value any, paths [][]string) any {
	switch v := value.(type) {
	case nil:
		return nil
	case map[string]any:
		return m.maskMap(v, paths)
	case []any:
		masked := make([]any, len(v))
		for i, child := range v {
			masked[i] = m.mask(child, below(paths, strconv.Itoa(i), m.anyPosition))
		}
		return masked
	}
	if len(paths) > 0 {
		return Masked
	}
	if text, ok := value.(string); ok {
		return m.Prose(text)
	}
	if _, flag := value.(bool); !flag {
		if number, _ := json.Marshal(value); m.Text(string(number)) != string(number) {
			return Masked
		}
	}
	return value
}

func (m masker) maskMap(body map[string]any, paths [][]string) map[string]any {
	masked := make(map[string]any, len(body))
	for name, child := range body {
		rest := below(paths, name, false)
		if name == LastApplied || body["kind"] == SecretKind.Kind && (name == "data" || name == "stringData") {
			rest = [][]string{nil}
		}
		shown := m.Name(name)
		if text, ok := child.(string); ok && len(rest) == 0 && slices.Contains([]string{"apiVersion", "kind", "name", "namespace"}, name) {
			masked[shown] = m.Name(text)
		} else if _, taken := masked[shown]; taken {
			// Two hidden names have become one, and neither value is more right than the other.
			masked[shown] = Masked
		} else {
			masked[shown] = m.mask(child, rest)
		}
	}
	return masked
}
