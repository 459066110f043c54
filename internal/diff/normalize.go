package diff

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/moorcd/moor/internal/manifest"
)

// serverMetadata is what people leave in when they export an object with kubectl get.
var serverMetadata = []string{
	"creationTimestamp", "deletionGracePeriodSeconds", "deletionTimestamp", "generation", "managedFields",
	"resourceVersion", "selfLink", "uid",
}

// Normalize brings a manifest into the form in which it is applied. It drops
// what belongs to the API server or to a controller, and sends stringData as
// data, since a key dropped from stringData would stay in the Secret for ever.
func Normalize(body map[string]any) error {
	delete(body, "status")
	for _, name := range serverMetadata {
		manifest.RemoveField(body, "metadata", name)
	}
	manifest.RemoveField(body, "metadata", "annotations", manifest.LastApplied)
	if !builtIn(body) {
		// In a custom resource a null may be a value, as in a chart's values.
		dropFields(body["metadata"], isNull)
		return nil
	}
	dropFields(body, isNull)
	switch body["kind"] {
	case "APIService", "CustomResourceDefinition", "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration":
		dropFields(body, awaitsInjector)
	case "Secret":
		return foldStringData(body)
	case "ClusterRole":
		if body["aggregationRule"] != nil {
			delete(body, "rules")
		}
	}
	return nil
}

// builtIn reports whether an object is of one of Kubernetes' own groups.
func builtIn(body map[string]any) bool {
	apiVersion, _ := body["apiVersion"].(string)
	group, _, grouped := strings.Cut(apiVersion, "/")
	return !grouped || manifest.BuiltInGroup(group)
}

func isNull(_ string, value any) bool { return value == nil }

// awaitsInjector recognises the placeholders that a CA injector replaces.
func awaitsInjector(name string, value any) bool {
	return name == "caBundle" && (value == "" || value == "Cg==")
}

// dropFields removes the matching fields at any depth.
func dropFields(value any, matches func(name string, value any) bool) {
	switch v := value.(type) {
	case map[string]any:
		maps.DeleteFunc(v, matches)
		for _, child := range v {
			dropFields(child, matches)
		}
	case []any:
		for _, child := range v {
			dropFields(child, matches)
		}
	}
}

func foldStringData(secret map[string]any) error {
	for _, section := range []string{"data", "stringData"} {
		values, ok := secret[section].(map[string]any)
		if !ok && secret[section] != nil {
			return fmt.Errorf("%s is not a map", section)
		}
		for _, key := range slices.Sorted(maps.Keys(values)) {
			text, ok := values[key].(string)
			if !ok {
				return fmt.Errorf("%s.%s is not a string; quote it", section, key)
			}
			if section == "stringData" {
				manifest.SetField(secret, base64.StdEncoding.EncodeToString([]byte(text)), "data", key)
			} else if _, err := base64.StdEncoding.DecodeString(text); err != nil {
				return fmt.Errorf("data.%s is not base64; encode it, or put it under stringData", key)
			}
		}
	}
	delete(secret, "stringData")
	return nil
}
