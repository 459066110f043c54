package diff

import (
	"encoding/base64"

	"github.com/moorcd/moor/internal/manifest"
)

// maxLastApplied leaves room for others' annotations under the API server's 256 KiB.
const maxLastApplied = 200 << 10

// lastApplied returns the record that client-side apply would keep of a manifest.
//
// A Secret's stringData is recorded as Git spells it. If the record said data and
// Git did not, the next client-side apply would remove all of data, others' keys too.
func lastApplied(o *manifest.Object) string {
	if len(o.TextKeys) == 0 {
		return string(o.JSON)
	}
	body := o.Body()
	data, _ := body["data"].(map[string]any)
	for _, key := range o.TextKeys {
		coded, ok := data[key].(string)
		if text, err := base64.StdEncoding.DecodeString(coded); ok && err == nil {
			manifest.SetField(body, string(text), "stringData", key)
			delete(data, key)
		}
	}
	if len(data) == 0 {
		delete(body, "data")
	}
	return encode(body)
}

// keepRecord puts the record of a manifest into the body that is sent for it, if there is room.
func keepRecord(body map[string]any, o *manifest.Object) {
	if record := lastApplied(o); len(record)+len(encode(manifest.Field(body, "metadata", "annotations"))) <= maxLastApplied {
		manifest.SetField(body, record, "metadata", "annotations", manifest.LastApplied)
	}
}

// Creation returns the body of the server-side apply that creates an object.
func Creation(o *manifest.Object, options Options) []byte {
	if !options.Record {
		return o.JSON
	}
	body := o.Body()
	keepRecord(body, o)
	return []byte(encode(body))
}

// WithLastApplied returns a new object's body for client-side creation.
func WithLastApplied(o *manifest.Object) []byte {
	body := o.Body()
	manifest.SetField(body, lastApplied(o), "metadata", "annotations", manifest.LastApplied)
	return []byte(encode(body))
}
