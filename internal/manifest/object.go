package manifest

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kjson "k8s.io/apimachinery/pkg/util/json"
)

// Object is one Kubernetes object as a source gives it. Its content is held as
// JSON, which takes a fraction of the memory of a decoded tree and can be
// shared between goroutines. Nobody changes an Object after it is made.
type Object struct {
	Key
	// Version is the API version without its group.
	Version string
	// GenerateName is metadata.generateName.
	GenerateName string
	Marks        Marks
	// Origin is where a desired object was written.
	Origin Origin
	// SecretPaths are JSON pointers to values that must never be shown, with all below them.
	SecretPaths []string
	// TextKeys are those that a Secret was written with under stringData, wherever JSON has them now.
	TextKeys []string
	// JSON is the whole object, with sorted keys.
	JSON []byte
	// Digest is the SHA-256 of JSON.
	Digest Digest
}

// Digest is a SHA-256 sum.
type Digest [sha256.Size]byte

// String returns the sum in hexadecimal.
func (d Digest) String() string { return hex.EncodeToString(d[:]) }

// New makes an Object of a decoded body, which it does not keep. It reads the
// body's identity but does not judge it; Decode does that for users' input.
func New(body map[string]any, origin Origin) (*Object, error) {
	data, err := json.Marshal(body)
	if err != nil {
		return nil, fmt.Errorf("encode as JSON: %w", err)
	}
	u := unstructured.Unstructured{Object: body}
	gvk := u.GroupVersionKind()
	o := &Object{
		Key:          Key{Group: gvk.Group, Kind: gvk.Kind, Namespace: u.GetNamespace(), Name: u.GetName()},
		Version:      gvk.Version,
		GenerateName: u.GetGenerateName(),
		Origin:       origin,
		JSON:         data,
		Digest:       sha256.Sum256(data),
	}
	annotations, _ := Field(body, "metadata", "annotations").(map[string]any)
	for name, value := range annotations {
		if text, ok := value.(string); ok && IsMark(name) {
			if o.Marks == nil {
				o.Marks = Marks{}
			}
			o.Marks[name] = text
		}
	}
	if o.GroupKind() == SecretKind {
		texts, _ := body["stringData"].(map[string]any)
		o.SecretPaths, o.TextKeys = secretKindPaths, slices.Sorted(maps.Keys(texts))
	}
	return o, nil
}

var secretKindPaths = []string{"/data", "/stringData", "/metadata/annotations/kubectl.kubernetes.io~1last-applied-configuration"}

// IsMark reports whether an annotation is one that Object.Marks holds.
func IsMark(name string) bool {
	return strings.HasPrefix(name, "argocd.argoproj.io/") || strings.HasPrefix(name, "helm.sh/") || strings.HasPrefix(name, "moorcd.io/")
}

// With returns an Object with another body and the same origin and secret paths.
func (o *Object) With(body map[string]any) (*Object, error) {
	next, err := New(body, o.Origin)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", o.Describe(), err)
	}
	if next.SecretPaths = o.SecretPaths; len(next.TextKeys) == 0 {
		next.TextKeys = o.TextKeys
	}
	return next, nil
}

// Body decodes the object. The caller owns the result. Whole numbers are int64.
func (o *Object) Body() map[string]any {
	var body map[string]any
	if err := kjson.Unmarshal(o.JSON, &body); err != nil {
		panic(fmt.Sprintf("%s holds invalid JSON: %v", o.Key, err))
	}
	return body
}

// GVK returns the object's group, version and kind.
func (o *Object) GVK() schema.GroupVersionKind {
	return o.GroupKind().WithVersion(o.Version)
}

// Describe names the object and, where known, its origin: "ConfigMap shop/a (app/a.yaml:3)".
func (o *Object) Describe() string {
	key := o.Key
	if key.Name == "" {
		key.Name = o.GenerateName + "*"
	}
	if o.Origin.File == "" {
		return key.String()
	}
	return fmt.Sprintf("%s (%s)", key, o.Origin)
}
