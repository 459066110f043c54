package notify

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/notify/deliver"
	"github.com/moorcd/moor/internal/notify/text"
)

type template struct {
	// sections holds message, and a map for each type of service, by their names in lower case.
	sections map[string]any
	builtIn  bool
}

func (c *Config) readTemplate(name, value string, builtIn bool) error {
	tree, err := parseTree(value)
	if err != nil {
		return err
	}
	t := template{sections: map[string]any{}, builtIn: builtIn}
	for key, section := range tree {
		_, isText := section.(string)
		_, isMap := section.(map[string]any)
		if key = strings.ToLower(key); section != nil && (key == "message" && !isText || key != "message" && !isMap) {
			c.report("template."+name, errors.New(key+" is left out: message must be a text, and the section of a service a map"))
			continue
		}
		t.sections[key] = section
	}
	c.templates[name] = t
	language, err := c.language(context.Background())
	if err == nil {
		_, err = mapTree(t.sections, "", func(_, source string) (any, error) { return nil, language.Check(source) })
	}
	if err != nil {
		// It may be in the section of a service that nobody uses.
		c.report("template."+name, err)
	}
	return nil
}

// mapTree returns a copy of parsed YAML in which change has replaced each string and number. An error names its path.
func mapTree(node any, path string, change func(path, text string) (any, error)) (result any, err error) {
	switch n := node.(type) {
	case json.Number:
		return mapTree(n.String(), path, change)
	case string:
		if result, err = change(path, n); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		return result, nil
	case []any:
		list := make([]any, len(n))
		for i := 0; i < len(n) && err == nil; i++ {
			list[i], err = mapTree(n[i], fmt.Sprintf("%s[%d]", path, i), change)
		}
		return list, err
	case map[string]any:
		fields := make(map[string]any, len(n))
		for _, key := range slices.Sorted(maps.Keys(n)) {
			if fields[key], err = mapTree(n[key], strings.TrimPrefix(path+"."+key, "."), change); err != nil {
				return nil, err
			}
		}
		return fields, nil
	}
	return node, nil
}

// Compose fills in a finding's templates, of which a later one overrides what an earlier one has set. Only the parts
// for the finding's service are read. An error is a *deliver.Failure that holds no secret.
func (c *Config) Compose(ctx context.Context, s Subject, f Finding) (deliver.Message, error) {
	return c.compose(ctx, s, f, c.secrets, func(string, text.Text) {})
}

// Preview is Compose for a person. It returns the fields by their paths. The templates are given no secret, but a mask for each.
func (c *Config) Preview(ctx context.Context, s Subject, f Finding) (map[string]string, error) {
	masks, fields := map[string]string{}, map[string]string{}
	for key := range c.secrets {
		masks[key] = manifest.Masked
	}
	_, err := c.compose(ctx, s, f, masks, func(path string, filled text.Text) {
		if filled.LooksLikeJSON() {
			fields[path] = filled.JSON()
		} else if !filled.Blank() {
			fields[path] = filled.String()
		}
	})
	return fields, err
}

func (c *Config) compose(ctx context.Context, s Subject, f Finding, secrets map[string]string, see func(path string, filled text.Text)) (m deliver.Message, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, errSlow)
	defer cancel()
	repo := &repository{ctx: ctx, subject: s}
	defer func() {
		if err != nil {
			err = c.failure(&deliver.Failure{Err: err, Final: !repo.failed})
		}
	}()
	service, err := find(c, c.services, "service", f.To.Service)
	if err != nil {
		return m, err
	}
	language, err := c.language(ctx)
	if err != nil {
		return m, err
	}
	s.App = withRevisions(s.App)
	variables := c.variables(s, f.To, secrets)
	variables["repo"] = repo.functions()
	fill := func(path, source string) (any, error) {
		parts, err := language.Parts(source, variables)
		filled := text.Text{Source: source, Parts: parts}
		see(path, filled)
		if errors.Is(err, context.DeadlineExceeded) {
			err = errSlow
		}
		return filled, err
	}
	m.Own = len(f.Templates) > 0
	for _, name := range f.Templates {
		t, err := find(c, c.templates, "template", name)
		if err != nil {
			return m, err
		}
		if err := t.fill(&m, service.kind, f.To.Service, fill); err != nil {
			return m, fmt.Errorf("template.%s: %w", name, err)
		}
	}
	if service.kind == "github" {
		repoURL, revision := synced(s.App)
		m.Fields = overlay(map[string]any{"repoURLPath": text.Value(repoURL), "revisionPath": text.Value(revision)}, m.Fields)
	}
	return m, nil
}

// fill adds to a message for a service of a type and a name.
func (t template) fill(m *deliver.Message, kind, name string, fill func(path, source string) (any, error)) error {
	section, _ := t.sections[kind].(map[string]any)
	if kind == "webhook" {
		kind += "." + name
		section, _ = section[name].(map[string]any)
	}
	m.Own = m.Own && t.builtIn
	message, err := mapTree(t.sections["message"], "message", fill)
	if filled, ok := message.(text.Text); ok {
		m.Text = filled.Or(m.Text)
	}
	if err != nil || section == nil {
		return err
	}
	fields, err := mapTree(section, kind, fill)
	if err == nil {
		m.Fields = overlay(m.Fields, fields.(map[string]any))
	}
	return err
}

// overlay changes base, which may be nil, and returns it. A blank text overrides nothing.
func overlay(base, over map[string]any) map[string]any {
	if base == nil {
		return over
	}
	for key, value := range over {
		switch v := value.(type) {
		case text.Text:
			if v.Blank() {
				continue
			}
		case map[string]any:
			under, _ := base[key].(map[string]any)
			value = overlay(under, v)
		}
		base[key] = value
	}
	return base
}
