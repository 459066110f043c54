package app

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/moorcd/moor/api/argo"
)

// draft is a spec that flags are changing. Its methods make the block that they return, if it is absent.
type draft struct {
	spec *argo.ApplicationSpec
	// source is the one that the flags are about, and tool what last rendered it, if that is known.
	source *argo.ApplicationSource
	tool   argo.ApplicationSourceType
}

func made[T any](block **T) *T {
	if *block == nil {
		*block = new(T)
	}
	return *block
}

func (d draft) helm() *argo.ApplicationSourceHelm           { return made(&d.source.Helm) }
func (d draft) kustomize() *argo.ApplicationSourceKustomize { return made(&d.source.Kustomize) }
func (d draft) directory() *argo.ApplicationSourceDirectory { return made(&d.source.Directory) }
func (d draft) plugin() *argo.ApplicationSourcePlugin       { return made(&d.source.Plugin) }
func (d draft) policy() *argo.SyncPolicy                    { return made(&d.spec.SyncPolicy) }

// automated does not turn automatic sync on.
func (d draft) automated() *argo.SyncPolicyAutomated {
	if d.policy().Automated == nil {
		d.policy().Automated = &argo.SyncPolicyAutomated{Enabled: new(false)}
	}
	return d.policy().Automated
}

// edit is what one flag does.
type edit struct {
	flag     string
	ofSource bool
	apply    func(draft) error
}

// edits are flags that change a spec. They apply in the order in which they were declared.
type edits struct {
	flags *pflag.FlagSet
	list  []edit
	// ofSource says whether the flags that are being declared are about one source.
	ofSource bool
}

func (e *edits) add(flag string, apply func(draft) error) {
	e.list = append(e.list, edit{flag, e.ofSource, apply})
}

func (e *edits) text(name, usage string, field func(draft) *string) {
	value := e.flags.String(name, "", usage)
	e.add(name, func(d draft) error { *field(d) = *value; return nil })
}

// word is text that an empty value leaves alone, as in Argo CD: a script's unset variable must not rename all objects.
func (e *edits) word(name, usage string, field func(draft) *string) {
	value := e.flags.String(name, "", usage)
	e.add(name, func(d draft) error {
		if *value != "" {
			*field(d) = *value
		}
		return nil
	})
}

func (e *edits) toggle(name, usage string, field func(draft) *bool) {
	value := e.flags.Bool(name, false, usage)
	e.add(name, func(d draft) error { *field(d) = *value; return nil })
}

// all declares a flag that may be repeated, and whose values count together.
func (e *edits) all(name, usage string, apply func(draft, []string) error) {
	name, short, _ := strings.Cut(name, ",")
	values := e.flags.StringArrayP(name, short, nil, usage+"; may be repeated")
	e.add(name, func(d draft) error { return apply(d, slices.Clone(*values)) })
}

func (e *edits) each(name, usage string, apply func(draft, string) error) {
	e.all(name, usage, func(d draft, values []string) error {
		for _, value := range values {
			if err := apply(d, value); err != nil {
				return err
			}
		}
		return nil
	})
}

func (e *edits) pair(name, usage string, apply func(d draft, key, value string) error) {
	e.each(name, usage, func(d draft, text string) error {
		key, value, err := cutPair(text)
		if err != nil {
			return err
		}
		return apply(d, key, value)
	})
}

func cutPair(text string) (key, value string, err error) {
	key, value, found := strings.Cut(text, "=")
	if !found || key == "" {
		return "", "", fmt.Errorf("%q is not name=value", text)
	}
	return key, value, nil
}

// withPairs adds name=value texts to a map, which may be nil.
func withPairs(into map[string]string, texts []string) (map[string]string, error) {
	for _, text := range texts {
		key, value, err := cutPair(text)
		if err != nil {
			return nil, err
		}
		if into == nil {
			into = map[string]string{}
		}
		into[key] = value
	}
	return into, nil
}

func (e *edits) given() []edit {
	return slices.DeleteFunc(slices.Clone(e.list), func(each edit) bool { return !e.flags.Changed(each.flag) })
}

// applyTo changes an app's spec. If a flag is about a source, and the app has several, pick must name one.
func (e *edits) applyTo(app *argo.Application, pick sourcePick) error {
	d := draft{spec: &app.Spec, source: &argo.ApplicationSource{}}
	if slices.ContainsFunc(e.given(), func(each edit) bool { return each.ofSource }) {
		index, err := pick.in(&app.Spec)
		if err != nil {
			return err
		}
		if !app.Spec.HasMultipleSources() {
			d.source, d.tool = made(&app.Spec.Source), app.Status.SourceType
		} else if d.source = &app.Spec.Sources[index]; len(app.Status.SourceTypes) == len(app.Spec.Sources) {
			d.tool = app.Status.SourceTypes[index]
		}
	}
	return e.apply(d)
}

func (e *edits) apply(d draft) error {
	source, policy := d.source.DeepCopy(), d.spec.SyncPolicy.DeepCopy()
	for _, each := range e.given() {
		if err := each.apply(d); err != nil {
			return fmt.Errorf("--%s: %w", each.flag, err)
		}
	}
	dropEmptied(&d.source.Helm, source.Helm)
	dropEmptied(&d.source.Kustomize, source.Kustomize)
	dropEmptied(&d.source.Directory, source.Directory)
	dropEmptied(&d.spec.SyncPolicy, policy)
	if source.Plugin == nil {
		dropEmptied(&d.source.Plugin, nil)
	}
	return nil
}

// dropEmptied removes a block that the flags have left empty. One that was empty before stays, since it chooses the tool.
func dropEmptied[T any](block **T, before *T) {
	empty := func(b *T) bool { return b != nil && reflect.ValueOf(*b).IsZero() }
	if empty(*block) && !empty(before) {
		*block = nil
	}
}

// put replaces the item that has the same name, or else appends.
func put[L ~[]T, T any](list *L, item T, name func(T) string) {
	if i := slices.IndexFunc(*list, func(other T) bool { return name(other) == name(item) }); i >= 0 {
		(*list)[i] = item
	} else {
		*list = append(*list, item)
	}
}

// drop removes the items of a name.
func drop[L ~[]T, T any](list *L, gone string, name func(T) string) {
	if *list = slices.DeleteFunc(*list, func(item T) bool { return name(item) == gone }); len(*list) == 0 {
		*list = nil
	}
}

func itself(text string) string                  { return text }
func parameterName(p argo.HelmParameter) string  { return p.Name }
func fileName(p argo.HelmFileParameter) string   { return p.Name }
func replicaName(r argo.KustomizeReplica) string { return r.Name }
func variableName(v argo.JsonnetVar) string      { return v.Name }
func envName(entry *argo.EnvEntry) string        { return made(&entry).Name }

// imageName returns the image that an override is about. A colon before the last slash belongs to the registry's port.
func imageName(image argo.KustomizeImage) string {
	name, _, _ := strings.Cut(string(image), "=")
	name, _, _ = strings.Cut(name, "@")
	if colon := strings.LastIndex(name, ":"); colon > strings.LastIndex(name, "/") {
		return name[:colon]
	}
	return name
}
