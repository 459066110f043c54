package settings

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gobwas/glob"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/diff"
	"github.com/moorcd/moor/internal/health/lua"
)

const customizationsKey = "resource.customizations"

// Customizations are what argocd-cm says about single kinds.
type Customizations struct {
	ignoreDifferences []argo.ResourceIgnoreDifferences
	checks            byKind[*lua.Script]
	actions           byKind[lua.Actions]
	knownFields       byKind[[]diff.KnownField]
}

// HealthCheck returns the user's check for a kind, or nil.
func (c *Customizations) HealthCheck(kind schema.GroupKind) *lua.Script { return c.checks.find(kind) }

// Actions returns the actions for a kind, the bundled ones included.
func (c *Customizations) Actions(kind schema.GroupKind) lua.Actions { return c.actions.find(kind) }

// byKind holds values for kinds and patterns of kinds, in the order in which they are tried.
type byKind[T any] []forKinds[T]

type forKinds[T any] struct {
	pattern *glob.Pattern
	value   T
}

// find returns the first value that is meant for a kind, or the zero value.
func (b byKind[T]) find(kind schema.GroupKind) (value T) {
	name := strings.TrimPrefix(kind.Group+"/"+kind.Kind, "/")
	for _, entry := range b {
		if entry.pattern.Match(name) {
			return entry.value
		}
	}
	return value
}

// narrowestFirst orders exact names before patterns, and patterns by how much of a name they spell out.
func narrowestFirst(a, b string) int {
	breadth := func(name string) int {
		if !strings.ContainsAny(name, "*?[{") {
			return -maxCount
		}
		return strings.Count(name, "*") - len(name)
	}
	return cmp.Or(cmp.Compare(breadth(a), breadth(b)), cmp.Compare(a, b))
}

// written is a customization's text, with its place.
type written struct {
	text, key string
	// within is the place inside the older single key.
	within string
}

func (w written) place() string { return strings.TrimSuffix(w.key+": "+w.within, ": ") }

// use hands the text to a parser, unless it is blank.
func (w written) use(r *reader, parse func(string) error) {
	if strings.TrimSpace(w.text) == "" {
		return
	}
	if err := parse(w.text); err != nil {
		r.fail(w.place(), err)
	}
}

// The types of customization, each with its field in the older single key.
var customizationTypes = map[string]string{
	"health": "health.lua", "useOpenLibs": "health.lua.useOpenLibs", "actions": "actions",
	"ignoreDifferences": "ignoreDifferences", "ignoreResourceUpdates": "ignoreResourceUpdates", "knownTypeFields": "knownTypeFields",
}

// customizationTexts holds the text of each type, for each "group/Kind", core "Kind" or pattern.
type customizationTexts map[string]map[string]written

func (t customizationTexts) set(kinds, customization string, w written) {
	if kinds = strings.TrimPrefix(kinds, "/"); t[kinds] == nil {
		t[kinds] = map[string]written{}
	}
	t[kinds][customization] = w
}

func readCustomizations(r *reader) (c Customizations) {
	texts := customizationTexts{}
	texts.readSingleKey(r)
	texts.readSplitKeys(r)
	ignored := map[string]ignoredFields{}
	for _, kinds := range slices.SortedFunc(maps.Keys(texts), narrowestFirst) {
		pattern, err := glob.Compile(kinds)
		if err != nil {
			r.fail(customizationsKey, fmt.Errorf("%q is not a valid pattern", kinds))
			continue
		}
		of, openLibs := texts[kinds], false
		of["useOpenLibs"].use(r, func(text string) (err error) {
			openLibs, err = boolean(strings.TrimSpace(text))
			return err
		})
		c.checks.add(r, pattern, of["health"], func(text string) (*lua.Script, error) { return lua.Compile(of["health"].place(), text, openLibs), nil })
		c.actions.add(r, pattern, of["actions"], func(text string) (lua.Actions, error) { return parseActions(of["actions"].place(), text) })
		c.knownFields.add(r, pattern, of["knownTypeFields"], parseKnownFields)
		of["ignoreDifferences"].use(r, func(text string) (err error) {
			ignored[kinds], err = parseIgnoredFields(text)
			return err
		})
		// An update that changes only status or the server's metadata never costs a comparison, so this needs no effect.
		of["ignoreResourceUpdates"].use(r, func(text string) error {
			_, err := fromYAML[ignoredFields](text)
			return err
		})
	}
	c.ignoreDifferences = ignoreRules(ignored)
	readCompareOptions(r)
	return c
}

func (b *byKind[T]) add(r *reader, pattern *glob.Pattern, w written, parse func(string) (T, error)) {
	w.use(r, func(text string) error {
		value, err := parse(text)
		*b = append(*b, forKinds[T]{pattern, value})
		return err
	})
}

func (t customizationTexts) readSingleKey(r *reader) {
	var entries map[string]map[string]any
	read(r, customizationsKey, &entries, fromYAML[map[string]map[string]any])
	for _, kinds := range slices.Sorted(maps.Keys(entries)) {
		for _, customization := range slices.Sorted(maps.Keys(customizationTypes)) {
			field := customizationTypes[customization]
			value := entries[kinds][field]
			text, isText := value.(string)
			switch {
			case value == nil:
				continue
			case isText:
			case customization == "useOpenLibs" || customization == "knownTypeFields":
				text = asJSON(value)
			default:
				r.fail(customizationsKey, fmt.Errorf("%s: %s must be text; write | after the colon", kinds, field))
			}
			t.set(kinds, customization, written{text, customizationsKey, kinds + ": " + field})
		}
	}
}

// readSplitKeys reads the keys for one type and kind, each of which replaces that part of the single key.
func (t customizationTexts) readSplitKeys(r *reader) {
	for _, key := range slices.Sorted(maps.Keys(r.data)) {
		rest, ours := strings.CutPrefix(key, customizationsKey+".")
		customization, kinds, whole := strings.Cut(rest, ".")
		if !ours || !whole {
			continue
		}
		r.known = append(r.known, key)
		if kinds == "all" {
			kinds = "*_*"
		}
		switch {
		case customizationTypes[customization] == "":
			r.fail(key, fmt.Errorf("%q is not one of %s", customization, strings.Join(slices.Sorted(maps.Keys(customizationTypes)), ", ")))
		case strings.Count(kinds, "_") > 1 || kinds == "" || strings.HasSuffix(kinds, "_"):
			r.fail(key, errors.New("the key must end in <group>_<Kind>, in <Kind> for the core group, or in all"))
		default:
			t.set(strings.Replace(kinds, "_", "/", 1), customization, written{text: r.data[key], key: key})
		}
	}
}
