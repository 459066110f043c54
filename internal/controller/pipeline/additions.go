package pipeline

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/moorcd/moor/internal/gate"
	"github.com/moorcd/moor/internal/manifest"
)

// Annotations of an Application that switch on what Argo CD lacks.
const (
	SOPS           = "moorcd.io/sops"
	HelmLookup     = "moorcd.io/helm-lookup"
	HelmValuesFrom = "moorcd.io/helm-values-from"
	PostRender     = "moorcd.io/post-render"
	HelmHooks      = "moorcd.io/helm-hooks"
	KeepGenerated  = "moorcd.io/keep-generated"
	Rotate         = "moorcd.io/rotate"
)

// Annotations of an AppProject.
const (
	// Allow lists the additions that read a cluster or a key and that the project's apps may use.
	Allow = gate.Allow
	// SOPSKeys lists the Secrets of the project's own namespace that its apps may decrypt with.
	SOPSKeys = "moorcd.io/sops-keys"
)

// Additions are an app's switches, parsed.
type Additions struct {
	Lookup, PostRender, KeepGenerated bool
	// HelmLifecycle tells Helm's install and upgrade hooks apart.
	HelmLifecycle bool
	// Rotation is the request to renew generated values, if there is one.
	Rotation string

	// keys is the Secret with the age keys, or has no name.
	keys   manifest.Key
	values []valuesRef
}

// valuesRef is one entry of a Secret or ConfigMap that holds Helm values.
type valuesRef struct {
	object manifest.Key
	entry  string
}

// Additions reads the app's switches, and checks them against its project.
func (s *Subject) Additions() (Additions, error) {
	notes := manifest.Marks(s.App.Annotations)
	var a Additions
	for _, flag := range []struct {
		name, on, off string
		target        *bool
	}{
		{HelmLookup, "true", "false", &a.Lookup},
		{KeepGenerated, "true", "false", &a.KeepGenerated},
		{PostRender, "kustomize", "none", &a.PostRender},
		{HelmHooks, "lifecycle", "always", &a.HelmLifecycle},
	} {
		value := strings.ToLower(strings.TrimSpace(notes[flag.name]))
		if *flag.target = value == flag.on; value != "" && value != flag.on && value != flag.off {
			return a, InvalidSpec("annotation %s: %q is neither %s nor %s", flag.name, notes[flag.name], flag.on, flag.off)
		}
	}
	if text := strings.TrimSpace(notes[Rotate]); text != "" {
		asked, err := time.Parse(time.RFC3339, text)
		if err != nil {
			return a, InvalidSpec("annotation %s: %q is not an RFC 3339 time, such as 2026-03-02T09:30:00Z", Rotate, text)
		}
		// An app that is created again from an old manifest has not asked for anything.
		if a.KeepGenerated && !asked.Before(s.App.CreationTimestamp.Time) {
			a.Rotation = text
		}
	}
	var err error
	if a.keys, err = s.keysSecret(strings.TrimSpace(notes[SOPS])); err != nil {
		return a, err
	}
	if a.values, err = s.valuesRefs(notes.List(HelmValuesFrom)); err != nil {
		return a, err
	}
	return a, cmp.Or(s.allows(SOPS, a.keys.Name != ""), s.allows(HelmLookup, a.Lookup), s.allows(HelmValuesFrom, a.values != nil))
}

func (s *Subject) allows(annotation string, used bool) error {
	name := strings.TrimPrefix(annotation, "moorcd.io/")
	switch {
	case !used:
		return nil
	case !slices.Contains(manifest.Marks(s.Project.Annotations).List(Allow), name):
		return InvalidSpec("annotation %s is not permitted in project %s: add %s to the project's annotation %s", annotation, s.Project.Name, name, Allow)
	case s.Claim().Namespace == "":
		return InvalidSpec("annotation %s needs spec.destination.namespace, the only namespace that it may read", annotation)
	}
	return nil
}

func (s *Subject) keysSecret(reference string) (manifest.Key, error) {
	key := manifest.Key{Kind: manifest.SecretKind.Kind, Namespace: s.Claim().Namespace, Name: reference}
	if namespace, name, qualified := strings.Cut(reference, "/"); qualified {
		key.Namespace, key.Name = namespace, name
	}
	switch {
	case reference == "":
		return manifest.Key{}, nil
	case !validName(key.Name):
		return key, InvalidSpec("annotation %s: %q is not the name of a Secret", SOPS, reference)
	case key.Namespace == s.Claim().Namespace:
	case key.Namespace != s.Project.Namespace || !slices.Contains(manifest.Marks(s.Project.Annotations).List(SOPSKeys), key.Name):
		return key, InvalidSpec("annotation %s: %s is neither in the app's destination namespace, nor a Secret of namespace %s that project %s lists in %s",
			SOPS, key, s.Project.Namespace, s.Project.Name, SOPSKeys)
	}
	return key, nil
}

func (s *Subject) valuesRefs(references []string) ([]valuesRef, error) {
	var refs []valuesRef
	for _, reference := range references {
		object, entry, _ := strings.Cut(reference, "#")
		kind, name, _ := strings.Cut(object, "/")
		kind = map[string]string{"secret": manifest.SecretKind.Kind, "configmap": manifest.ConfigMapKind.Kind}[strings.ToLower(kind)]
		if kind == "" || !validName(name) {
			return nil, InvalidSpec("annotation %s: %q is neither secret/NAME nor configmap/NAME, with an optional #KEY. Only the destination namespace can be read",
				HelmValuesFrom, reference)
		}
		refs = append(refs, valuesRef{manifest.Key{Kind: kind, Namespace: s.Claim().Namespace, Name: name}, cmp.Or(entry, "values.yaml")})
	}
	return refs, nil
}

func validName(name string) bool { return name != "" && len(content.IsPathSegmentName(name)) == 0 }
