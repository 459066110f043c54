package pipeline

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/canary"
	"github.com/moorcd/moor/internal/diff"
	"github.com/moorcd/moor/internal/live"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
	"github.com/moorcd/moor/internal/render"
	"github.com/moorcd/moor/internal/settings"
)

// UnsupportedFieldWarning is the type of the condition that names what Moor does not act on.
const UnsupportedFieldWarning = "UnsupportedFieldWarning"

// Output is an app's rendered objects, as they are applied. Many commits may share one.
type Output struct {
	// Objects are normalised, in their namespace, marked as the app's, and sorted.
	Objects []*manifest.Object
	// Digest changes exactly when Objects do. A commit that leaves it alone is not new for the app.
	Digest manifest.Digest
	// Canaries are the app's. Objects has them only where the cluster serves their kind.
	Canaries []*canary.Definition
	// Tools holds the tool of each source.
	Tools    []argo.ApplicationSourceType
	Warnings []argo.ApplicationCondition
	// Unserved says that the cluster does not serve the kind of some object.
	Unserved bool
	// UsesHelm says that some objects come from a chart, which may make up new values at each render.
	UsesHelm bool
	// Outputs is a JSON map of what the app's programs offer to other apps. It may hold secrets.
	Outputs []byte

	kinds map[schema.GroupVersionKind][]manifest.Key
	from  outputInputs
	// results are those of the renders that the objects came from.
	results []*render.Result
	// varying holds the places that vary between renders, once that has been tried. Only the app's own passes touch it.
	varying map[manifest.Key][]diff.Variation
}

type outputInputs struct {
	catalog  *live.Catalog
	settings *settings.Settings
	claim    manifest.Claim
}

// Find returns the object with a key, or nil.
func (o *Output) Find(key manifest.Key) *manifest.Object {
	if i, ok := slices.BinarySearchFunc(o.Objects, key, func(o *manifest.Object, key manifest.Key) int { return o.Compare(key) }); ok {
		return o.Objects[i]
	}
	return nil
}

// HasHook reports whether any object is a hook of a phase.
func (o *Output) HasHook(phase argo.HookType) bool {
	return slices.ContainsFunc(o.Objects, func(o *manifest.Object) bool { return o.Marks.IsHook() && slices.Contains(o.Marks.Hooks(), phase) })
}

func (s *Subject) output(results []*render.Result, catalog *live.Catalog) (*Output, error) {
	from := outputInputs{catalog, s.Settings, s.Claim()}
	m, secrets := s.Memo, s.Memo.learnt()
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, o := range m.outputs {
		if o != nil && o.from == from && slices.Equal(o.results, results) {
			return o, nil
		}
	}
	o := &Output{from: from, results: results}
	if err := o.prepare(s, secrets); err != nil {
		return nil, err
	}
	// A second one is kept only while it differs, for an operation on an older commit.
	if m.outputs[0] != nil && m.outputs[0].Digest != o.Digest {
		m.outputs[1] = m.outputs[0]
	}
	m.outputs[0] = o
	return o, nil
}

func (o *Output) warn(kind, format string, args ...any) {
	o.Warnings = append(o.Warnings, argo.ApplicationCondition{Type: kind, Message: fmt.Sprintf(format, args...)})
}

// prepare makes the objects. secrets are the values that went into the renders from secret places.
func (o *Output) prepare(s *Subject, secrets []string) error {
	var err error
	if o.Outputs, err = mergeOutputs(s, o.results); err != nil {
		return err
	}
	var rendered []*manifest.Object
	for i, result := range o.results {
		rendered, o.Tools = append(rendered, result.Objects...), append(o.Tools, result.Tool)
		o.UsesHelm = o.UsesHelm || result.UsesHelm
		for _, field := range result.Unsupported {
			o.warn(UnsupportedFieldWarning, "%s: %s is not supported yet, and has no effect", sourceField(s, i), field)
		}
	}
	if limit := s.Settings.Limits.Objects; len(rendered) > limit {
		return fmt.Errorf("the sources render %d objects, over the limit of %d (limits.objects in moor-cm)", len(rendered), limit)
	}
	scopes, room := map[schema.GroupKind]bool{}, s.Settings.Limits.OutputBytes
	for _, object := range rendered {
		if room -= int64(len(object.JSON)); room < 0 {
			return render.Limits{OutputBytes: s.Settings.Limits.OutputBytes}.OutputError()
		}
		if object.GroupKind() == manifest.CRDKind {
			kind, namespaced := plan.Defines(object)
			scopes[kind] = namespaced
		}
	}
	positions := map[manifest.Key]int{}
	var nameless []*manifest.Object
	for _, raw := range rendered {
		if s.excludes(raw.GroupKind()) && raw.GroupKind() != canary.Kind {
			o.warn(argo.ApplicationConditionExcludedResourceWarning, "%s is left out: its kind is excluded in the settings", raw.Describe())
			continue
		}
		object, err := o.prepareOne(s, raw, scopes)
		if err != nil {
			return fmt.Errorf("%s: %w", raw.Describe(), err)
		}
		for _, name := range s.Settings.SensitiveAnnotations {
			if object.GroupKind() == manifest.SecretKind {
				object.SecretPaths = append(slices.Clip(object.SecretPaths), "/metadata/annotations/"+pointerEscaper.Replace(name))
			}
		}
		if len(secrets) > 0 {
			object.SecretPaths = slices.Concat(object.SecretPaths, secretPaths(object.Body(), secrets))
		}
		if unknown := unknownOptions(object.Marks.List(manifest.SyncOptions), objectOptions); unknown != "" {
			o.warn(UnsupportedFieldWarning, "%s: %s", object.Describe(), unknown)
		}
		id := keyInRender(object)
		if i, repeated := positions[id]; repeated {
			o.warn(argo.ApplicationConditionRepeatedResourceWarning, "%s appears more than once: the one at %s counts, not the one at %s",
				id, object.Origin, o.Objects[i].Origin)
			o.Objects[i] = object
			continue
		}
		if i := slices.IndexFunc(nameless, func(other *manifest.Object) bool { return clash(object, other) }); i >= 0 {
			return fmt.Errorf("%s: the hook at %s has the same generateName and shares a phase, so both would get one name", object.Describe(), nameless[i].Origin)
		} else if object.Name == "" {
			nameless = append(nameless, object)
		}
		positions[id] = len(o.Objects)
		o.Objects = append(o.Objects, object)
	}
	var hidden manifest.Redactor
	for _, secret := range secrets {
		hidden.Add(secret)
	}
	for i := range o.Warnings {
		o.Warnings[i].Message = hidden.Text(o.Warnings[i].Message)
	}
	slices.SortStableFunc(o.Objects, func(a, b *manifest.Object) int { return a.Compare(b.Key) })
	hash := sha256.New()
	for _, object := range o.Objects {
		hash.Write(object.Digest[:])
	}
	if o.Canaries, err = canary.Define(o.Objects); err != nil {
		return err
	}
	if _, served := o.from.catalog.Preferred(canary.Kind); !served || s.excludes(canary.Kind) {
		o.Objects = slices.DeleteFunc(o.Objects, func(object *manifest.Object) bool { return object.GroupKind() == canary.Kind })
	}
	o.Digest, o.kinds = manifest.Digest(hash.Sum(nil)), kindsOf(o.Objects)
	return nil
}

// clash reports whether two hooks would be given one name.
func clash(a, b *manifest.Object) bool {
	return a.Key == b.Key && a.GenerateName == b.GenerateName &&
		slices.ContainsFunc(a.Marks.Hooks(), func(phase argo.HookType) bool { return slices.Contains(b.Marks.Hooks(), phase) })
}

func (o *Output) prepareOne(s *Subject, raw *manifest.Object, scopes map[schema.GroupKind]bool) (*manifest.Object, error) {
	if err := raw.Marks.Check(); err != nil {
		return nil, err
	}
	if raw.Name == "" && !raw.Marks.IsHook() {
		return nil, errors.New("metadata.name is required: only a hook may have just a generateName")
	}
	body, key := raw.Body(), raw.Key
	if err := diff.Normalize(body); err != nil {
		return nil, err
	}
	namespaced, known := scopes[raw.GroupKind()]
	if resource, ok := o.from.catalog.Preferred(raw.GroupKind()); ok {
		namespaced, known = resource.Namespaced, true
	}
	if _, served := o.from.catalog.Lookup(raw.GVK()); !served && raw.GroupKind() != canary.Kind && (!raw.Marks.IsHook() || len(raw.Marks.Hooks()) > 0) {
		o.Unserved = true
	}
	switch {
	case known && !namespaced:
		key.Namespace = ""
	case key.Namespace == "":
		if key.Namespace = o.from.claim.Namespace; key.Namespace == "" && known {
			return nil, InvalidSpec("it has no namespace, and spec.destination.namespace is not set")
		}
	}
	if manifest.RemoveField(body, "metadata", "namespace"); key.Namespace != "" {
		manifest.SetField(body, key.Namespace, "metadata", "namespace")
	}
	for field, name := range map[string]string{"name": key.Name, "namespace": key.Namespace, "generateName": raw.GenerateName} {
		if problems := content.IsPathSegmentName(name); len(problems) > 0 {
			return nil, fmt.Errorf("metadata.%s %s", field, strings.Join(problems, ", and "))
		}
	}
	// Git cannot approve a deletion, nor say that one was decided.
	for _, mark := range []string{manifest.DeletionApproved, manifest.PruneAfter, manifest.HookAttempt, manifest.Temporary, manifest.TrackingID, manifest.InstallationID} {
		manifest.RemoveField(body, "metadata", "annotations", mark)
	}
	if key.GroupKind() != manifest.CRDKind {
		s.Settings.Tracking.Mark(body, key, o.from.claim)
	}
	return raw.With(body)
}
