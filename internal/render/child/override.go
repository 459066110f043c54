package child

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/render/tool"
	"github.com/moorcd/moor/internal/render/wire"
)

// mergeOverrides lays the folder's override files over the source, as JSON
// merge patches. They cannot move the source, because the folder is chosen already.
func mergeOverrides(job *tool.Job) error {
	for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + job.InstanceName + ".yaml"} {
		file := path.Join(job.Dir, name)
		if found, err := job.Files().Has(file, wire.File); err != nil {
			return err
		} else if !found {
			continue
		}
		data, err := job.Files().ReadFile(file)
		if err != nil {
			return err
		}
		documents, err := manifest.Documents(file, data)
		if err != nil {
			return err
		}
		if len(documents) > 1 {
			return fmt.Errorf("%s: an override file holds one document", documents[1].Origin)
		}
		for _, document := range documents {
			if job.Spec, err = patched(job.Spec, document.Value); err != nil {
				return fmt.Errorf("%s: %w", document.Origin, err)
			}
		}
	}
	return nil
}

func patched(spec argo.ApplicationSource, patch any) (argo.ApplicationSource, error) {
	var merged argo.ApplicationSource
	if _, isMap := patch.(map[string]any); !isMap {
		return merged, errors.New("expected a map of source fields, such as helm or kustomize")
	}
	before, err := json.Marshal(spec)
	if err != nil {
		return merged, err
	}
	change, err := json.Marshal(patch)
	if err != nil {
		return merged, err
	}
	after, err := jsonpatch.MergePatch(before, change)
	if err != nil {
		return merged, err
	}
	err = json.Unmarshal(after, &merged)
	return merged, tool.FieldError(err)
}
