package kustomize

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/render/tool"
)

// numberField holds an object's place in the chart's output while Kustomize has
// it. It is no annotation, because a patch may replace all of those.
const numberField = "moorcd.io/number"

// PostRender applies the source's kustomize block to the job's output, which is
// a chart's. The objects keep their order and their origins.
func PostRender(job *tool.Job) error {
	input := job.TakeOutput()
	edited := make([][]*manifest.Object, len(input)+1)
	for i, round := range rounds(input) {
		bodies, err := postRender(job, input, round)
		if err != nil {
			return err
		}
		found := map[int][]*manifest.Object{}
		for _, body := range bodies {
			number, origin := len(input), manifest.Origin{File: "kustomize.components"}
			if n, isKnown := body[numberField].(int64); isKnown && slices.Contains(round, int(n)) {
				number, origin = int(n), input[n].Origin
				if metadata, _ := body["metadata"].(map[string]any); input[n].Name == "" {
					delete(metadata, "name")
				}
			} else if i > 0 {
				continue
			}
			delete(body, numberField)
			objects, err := manifest.FromValue(body, origin)
			if err != nil {
				return err
			}
			found[number] = append(found[number], objects...)
		}
		for number, objects := range found {
			edited[number] = objects
		}
	}
	return job.Emit(slices.Concat(edited...)...)
}

// rounds returns the numbers of the objects for each build. There is one, unless
// objects share a name, as a hook and an ordinary object may: Kustomize takes
// only one of them at a time. Each round has every name, for the patches to find.
func rounds(objects []*manifest.Object) [][]int {
	byKey, most := map[manifest.Key][]int{}, 1
	for i, o := range objects {
		key := o.Key
		key.Namespace, key.Name = cmp.Or(key.Namespace, "default"), nameOf(o, i)
		byKey[key] = append(byKey[key], i)
		most = max(most, len(byKey[key]))
	}
	all := make([][]int, most)
	for i := range all {
		for numbers := range maps.Values(byKey) {
			all[i] = append(all[i], numbers[min(i, len(numbers)-1)])
		}
		slices.Sort(all[i])
	}
	return all
}

// nameOf gives an object with generateName the name that Kustomize demands.
func nameOf(o *manifest.Object, number int) string {
	if o.Name != "" {
		return o.Name
	}
	return fmt.Sprintf("%sgenerated-%d", o.GenerateName, number)
}

// postRender builds the given objects, with a kustomization that stands in the chart's folder.
func postRender(job *tool.Job, input []*manifest.Object, numbers []int) ([]map[string]any, error) {
	options := defaultOptions()
	options.Reorder = krusty.ReorderOptionNone
	b := newBuild(job, options)
	b.afterChart = true
	dir, err := b.sourceFolder()
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	for _, number := range numbers {
		body := input[number].Body()
		body[numberField] = number
		if metadata, isMap := body["metadata"].(map[string]any); isMap {
			metadata["name"] = nameOf(input[number], number)
		}
		// The comment keeps the reader from taking the stream for one JSON value.
		text.WriteString("---\n#\n")
		if err := json.NewEncoder(&text).Encode(body); err != nil {
			return nil, fmt.Errorf("%s: %w", input[number].Describe(), err)
		}
		job.Secrets.AddObject(input[number])
	}
	output := b.addFile(dir, virtualFile{label: "the chart's output", data: text.Bytes(), rendered: true})
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		b.virtual[path.Join(dir.abs(), name)] = virtualFile{
			label: "kustomize", data: []byte("resources: [" + output + "]"), absent: name != konfig.DefaultKustomizationFileName(),
		}
	}
	return b.run(dir)
}
