package helm

import (
	"encoding/base64"
	"errors"

	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/render/wire"
)

// lookup is the template function. What is not found is an empty map.
func (r *release) lookup(apiVersion, kind, namespace, name string) (map[string]any, error) {
	found := map[string]any{}
	answer, err := r.job.Fetch(wire.Need{Kind: wire.Lookup, Args: wire.Args{apiVersion, kind, namespace, name}})
	if len(answer.Data) == 0 {
		return found, err
	}
	if kjson.Unmarshal(answer.Data, &found) != nil {
		return nil, errors.New("the cluster's answer is not an object")
	}
	if kind == manifest.SecretKind.Kind {
		items, _ := found["items"].([]any)
		for _, secret := range append(items, found) {
			r.concealData(secret)
		}
	}
	return found, nil
}

func (r *release) concealData(secret any) {
	r.job.Conceal(manifest.Field(secret, "metadata", "annotations", manifest.LastApplied))
	data, _ := manifest.Field(secret, "data").(map[string]any)
	for _, value := range data {
		encoded, _ := value.(string)
		plain, _ := base64.StdEncoding.DecodeString(encoded)
		r.job.Conceal([]any{encoded, string(plain)})
	}
}
