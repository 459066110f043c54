package install

import (
	"bytes"
	"encoding/json"

	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/moorcd/moor/internal/manifest"
)

// Values are the chart's values that a user has given.
type Values map[string]any

// Set sets the value at a path.
func (v Values) Set(value any, path ...string) { manifest.SetField(v, value, path...) }

func (v Values) get(path ...string) any { return manifest.Field(map[string]any(v), path...) }

func (v Values) text(path ...string) string {
	text, _ := v.get(path...).(string)
	return text
}

func (v Values) attached() bool { return v.get("agent", "attach") == true }

// clone copies the maps. Lists are only ever replaced.
func (v Values) clone() Values {
	clone := Values{}
	for name, value := range v {
		if inner, is := value.(map[string]any); is {
			value = map[string]any(Values(inner).clone())
		}
		clone[name] = value
	}
	return clone
}

// over lays the values over earlier ones. A null removes a value and, as in Helm, the chart's default.
func (v Values) over(earlier Values, defaults map[string]any) Values {
	earlier = earlier.clone()
	if image, is := earlier["image"].(map[string]any); is && v.namesImage() {
		// An earlier digest would outweigh a new tag, and an earlier tag would misname a new digest.
		if v.get("image", "tag") != nil || v.get("image", "digest") != nil {
			delete(image, "tag")
			delete(image, "digest")
		}
	}
	merged := loader.MergeMaps(earlier, v.clone())
	dropIdleNulls(merged, defaults)
	return merged
}

func dropIdleNulls(values, defaults map[string]any) {
	for name, value := range values {
		if inner, is := value.(map[string]any); is {
			below, _ := defaults[name].(map[string]any)
			dropIdleNulls(inner, below)
		} else if value == nil && (defaults[name] == nil || defaults[name] == "") {
			delete(values, name)
		}
	}
}

// secrets returns a Redactor that knows the values which no message may quote.
func (v Values) secrets() *manifest.Redactor {
	known := &manifest.Redactor{}
	known.Add(v.text("agent", "token"))
	if proxy := v.text("proxy"); manifest.RedactURL(proxy) != proxy {
		known.Add(proxy)
	}
	return known
}

// equal compares as JSON, in which the record keeps values.
func (v Values) equal(other Values) bool {
	// What was decoded from YAML encodes again.
	a, _ := json.Marshal(v)
	b, _ := json.Marshal(other.clone())
	return bytes.Equal(a, b)
}
