package lint

import (
	"cmp"
	"encoding/base64"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/moorcd/moor/internal/manifest"
)

// subject is an object to check, with what made it.
type subject struct {
	*manifest.Object
	body map[string]any
	// source is nil for an object that was read from its file as it is.
	source *source
}

// locate returns the place in the files that a problem comes from. It reports false for a
// secret that is written nowhere, and so was generated.
func (t *tree) locate(s subject, p problem) (at manifest.Origin, isWritten bool) {
	at = s.Origin
	field := p.at
	if len(field) == 0 {
		field = field.key("kind")
	}
	if s.source != nil && !t.isFile(at.File) {
		at = manifest.Origin{File: s.source.main} // It came from an archive.
	}
	if s.source != nil && s.source.tool != kustomize {
		if p.secret != "" {
			return t.traceSecret(p, append([]string{at.File}, s.source.files...), true)
		}
		if at.File != s.source.main || s.source.tool != helm {
			at.Line = t.file(at.File).guessLine(s, field)
		}
		return at, true
	}
	if s.source != nil && at.File == s.source.main {
		s = t.beforeRenaming(s)
		at = s.Origin
	}
	value := field.in(s.body)
	line, isExact := t.file(at.File).lineOf(s, field, value, p.secret)
	if at.Line = cmp.Or(line, at.Line); isExact || s.source == nil {
		return at, true
	}
	for _, name := range s.source.files {
		if line, isExact := t.file(name).lineOf(s, field, value, p.secret); isExact {
			return manifest.Origin{File: name, Line: line}, true
		}
	}
	if p.secret != "" {
		return t.traceSecret(p, s.source.files, false)
	}
	return cmp.Or(t.traceEdit(s, p, value), at), true
}

// beforeRenaming finds the origin of an object that a kustomization gave another name, as its namespace field does
// with a Namespace, if the files have only one of its kind.
func (t *tree) beforeRenaming(s subject) subject {
	if s.GroupKind() == manifest.SecretKind || s.GroupKind() == manifest.ConfigMapKind {
		return s // A generator may have made it.
	}
	var found []*manifest.Object
	for _, name := range s.source.files {
		for _, d := range t.file(name).parse() {
			if textAt(d.Value, "kind") == s.Kind && objectOf(d) != nil {
				found = append(found, objectOf(d))
			}
		}
	}
	if len(found) == 1 {
		s.Object = found[0]
	}
	return s
}

// lineOf finds a field in the document that defines or patches an object, and reports whether it has this value there.
func (f *file) lineOf(s subject, at fieldPath, value any, secret string) (line int, isExact bool) {
	d := f.documentOf(s)
	if d == nil {
		return 0, false
	}
	line, node := d.follow(at)
	text, isText := value.(string)
	return f.narrow(line, node, secret), node != nil && (!isText || node.Value == text)
}

// narrow returns the line of a secret within a block of text that starts at line.
func (f *file) narrow(line int, node *yaml.Node, secret string) int {
	if node == nil || secret == "" || secret == strings.TrimSpace(node.Value) || !strings.Contains(node.Value, secret) {
		return line
	}
	return cmp.Or(f.search(line, func(text string) bool { return strings.Contains(text, secret) }), line)
}

// documentOf goes by the object's line if it has one, and otherwise by its name, to which Kustomize may have added.
func (f *file) documentOf(s subject) *document {
	var best, list *document
	bestItem, bestScore := 0, -1
	for _, d := range f.parse() {
		items := manifest.Items(d.Value, "items")
		for i, value := range slices.Concat(items, []any{d.Value}) {
			name, namespace := textAt(value, "metadata", "name"), textAt(value, "metadata", "namespace")
			if textAt(value, "kind") != s.Kind || !strings.Contains(s.Name, name) || s.Origin.File == f.name && s.Origin.Line > 0 && d.Origin.Line > s.Origin.Line {
				continue
			}
			score := 2 * len(name)
			if namespace == s.Namespace {
				score++
			}
			if score >= bestScore {
				best, list, bestItem, bestScore = d, nil, i, score
				if i < len(items) {
					list = d
				}
			}
		}
	}
	if best == nil {
		return nil
	}
	if f.outline(best); list != nil {
		if line, node := list.follow(field("items").item(bestItem, nil)); node != nil {
			return &document{Document: manifest.Document{Origin: manifest.Origin{Line: line}}, node: node, offset: list.offset}
		}
	}
	return best
}

// guessLine follows a field's keys down the text of a template or a program, as far as they are written there.
func (f *file) guessLine(s subject, at fieldPath) int {
	next := func(from int, key, value string) int {
		pattern := regexp.MustCompile(`(^|[\s{,])["']?` + regexp.QuoteMeta(key) + `["']?\s*:\s*["']?` + value)
		return f.search(from, func(line string) bool { return strings.Contains(line, key) && pattern.MatchString(line) })
	}
	line := s.Origin.Line
	if line == 0 {
		// A file may have several objects of a kind. The name follows the kind closely, if it is written out.
		kind := regexp.QuoteMeta(s.Kind) + `\b`
		line = next(1, "kind", kind)
		for later := line; later > 0; later = next(later+1, "kind", kind) {
			if named := next(later, "name", ""); named > 0 && named == next(later, "name", regexp.QuoteMeta(s.Name)+`(["',\s]|$)`) {
				line = later
				break
			}
		}
	}
	switch {
	case line == 0 || at[0].key == "kind":
		return line
	case at[0].key == "apiVersion":
		if near := next(line-3, "apiVersion", ""); near > 0 && near <= line+2 {
			return near
		}
		return line
	}
	end := cmp.Or(f.search(line+1, func(text string) bool { return strings.HasPrefix(text, "---") }), len(f.lines))
	for _, s := range at {
		found := 0
		if !s.isItem {
			found = next(line, s.key, "")
		} else if s.name != "" {
			found = next(line, "name", regexp.QuoteMeta(s.name)+`(["',\s]|$)`)
		}
		if found > 0 && found <= end {
			line = found
		}
	}
	return line
}

var secretHint = regexp.MustCompile(`(?i)pass|pwd|secret|token|key|credential|auth`)

// traceSecret searches files for a secret's text. Where a template made the object, a short text may be there by chance.
func (t *tree) traceSecret(p problem, files []string, isTemplated bool) (at manifest.Origin, isWritten bool) {
	key := p.at.back(0)
	if isTemplated && len(p.secret) < 8 && !secretHint.MatchString(p.at.String()+strings.TrimPrefix(p.text, "is a secret")) {
		return at, false
	}
	needle := slices.MaxFunc(strings.Split(p.secret, "\n"), func(a, b string) int { return len(a) - len(b) })
	needle = strings.ToValidUTF8(strings.TrimSpace(needle), "")
	encoded := base64.StdEncoding.EncodeToString([]byte(p.secret))
	// A short text counts only as a whole value.
	whole := regexp.MustCompile(`(^|[:=]\s*|["'])` + regexp.QuoteMeta(needle) + `($|["'@]|\s+#)`)
	best := 0
	for _, name := range files {
		if slices.Contains([]string{".md", ".tgz"}, path.Ext(name)) || strings.HasSuffix(name, ".schema.json") {
			continue
		}
		for i, line := range t.file(name).lines {
			if strings.HasPrefix(strings.TrimSpace(line), "#") ||
				!strings.Contains(line, encoded) && (!strings.Contains(line, needle) || len(needle) < 20 && !whole.MatchString(line)) {
				continue
			}
			score := 1
			if secretHint.MatchString(line) {
				score++
			}
			if strings.Contains(line, key) && key != "value" {
				score++
			}
			if path.Base(name) == "values.yaml" {
				score++
			}
			if score > best {
				at, best = manifest.Origin{File: name, Line: i + 1}, score
			}
		}
		if best == 0 && !isTemplated && strings.TrimSpace(string(t.file(name).data)) == p.secret {
			return manifest.Origin{File: name, Line: 1}, true
		}
	}
	return at, best > 0
}

// traceEdit searches a kustomization's own files for what set a field that the object's file does not have.
func (t *tree) traceEdit(s subject, p problem, value any) manifest.Origin {
	sign := `(^|[\s/{,"'])` + regexp.QuoteMeta(p.at.back(0)) + `["']?\s*(:|,|$)`
	switch {
	case value == nil, len(p.at) < 2:
		return manifest.Origin{}
	case p.rule == unpinnedImage:
		sign = `newTag:\s*["']?latest\b|(newName|value|image):\s*["']?` + regexp.QuoteMeta(scalar(value)) + `["']?\s*$`
	}
	pattern := regexp.MustCompile(sign)
	for _, name := range s.source.files {
		// Files of objects have been searched by their structure.
		if f := t.file(name); isData(name) && textAt(f.first(), "metadata", "name") == "" || slices.Contains(kustomizationNames, path.Base(name)) {
			if line := f.search(1, pattern.MatchString); line > 0 {
				return manifest.Origin{File: name, Line: line}
			}
		}
	}
	return manifest.Origin{}
}
