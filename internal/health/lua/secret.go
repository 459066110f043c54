package lua

import (
	"encoding/base64"
	"maps"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/moorcd/moor/internal/manifest"
)

// A script can cut up or decode a Secret's values, so no search of its text would find them. Instead it runs
// again on a copy without the values, and its text is shown only if it comes out the same.
const withheld = manifest.Masked + ", since it depends on the Secret's data"

func isSecret(body map[string]any) bool {
	return (&unstructured.Unstructured{Object: body}).GroupVersionKind().GroupKind() == manifest.SecretKind
}

// withoutValues returns a Secret with the same keys and other values. It shares the rest with body.
func withoutValues(body map[string]any) map[string]any {
	var known manifest.Redactor
	body = maps.Clone(body)
	for _, section := range []string{"data", "stringData"} {
		values, _ := body[section].(map[string]any)
		if len(values) == 0 {
			continue
		}
		masked := map[string]any{}
		for key, value := range values {
			text, _ := value.(string)
			known.Add(text)
			if plain, err := base64.StdEncoding.DecodeString(text); err == nil {
				known.Add(string(plain))
			}
			if masked[key] = base64.StdEncoding.EncodeToString([]byte(manifest.Masked)); value == "" {
				masked[key] = ""
			}
		}
		body[section] = masked
	}
	metadata, _ := body["metadata"].(map[string]any)
	if annotations, ok := metadata["annotations"].(map[string]any); ok {
		metadata, annotations = maps.Clone(metadata), maps.Clone(annotations)
		for name, value := range annotations {
			text, _ := value.(string)
			if annotations[name] = known.Text(text); name == manifest.LastApplied {
				annotations[name] = manifest.Masked
			}
		}
		body["metadata"], metadata["annotations"] = metadata, annotations
	}
	return body
}

// discreet runs the script, and withholds the cause of a failure if that tells of a Secret's values.
func (s *Script) discreet(in input) outcome {
	result := s.run(in)
	if e := result.err; e != nil && !e.TimedOut && isSecret(in.object) {
		in.object = withoutValues(in.object)
		if again := s.run(in).err; again == nil || again.Cause != e.Cause {
			e.Cause = withheld
		}
	}
	return result
}
