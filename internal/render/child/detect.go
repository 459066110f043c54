package child

import (
	"encoding/json"
	"fmt"
	"path"
	"strings"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/render/directory"
	"github.com/moorcd/moor/internal/render/helm"
	"github.com/moorcd/moor/internal/render/kustomize"
	"github.com/moorcd/moor/internal/render/tool"
	"github.com/moorcd/moor/internal/render/wire"
)

// Render merges a source's override files, chooses its tool and runs it.
func Render(job *tool.Job) error {
	if err := mergeOverrides(job); err != nil {
		return err
	}
	chosen, err := explicitTool(job.Spec)
	if chosen == "" && err == nil {
		chosen, err = discoverTool(job)
	}
	if err != nil {
		return err
	}
	job.Outcome.Tool = chosen
	switch chosen {
	case argo.ApplicationSourceTypeHelm:
		return helm.Render(job)
	case argo.ApplicationSourceTypeKustomize:
		return kustomize.Render(job)
	case argo.ApplicationSourceTypePlugin:
		return tool.NotSupported("plugin", "config management plugins")
	}
	return directory.Render(job)
}

// explicitTool returns the tool whose block the source fills in, if there is
// one. An empty plugin block counts, since it asks for a plugin to be discovered.
func explicitTool(spec argo.ApplicationSource) (argo.ApplicationSourceType, error) {
	var chosen argo.ApplicationSourceType
	var blocks []string
	note := func(candidate argo.ApplicationSourceType, set bool) {
		if set {
			chosen, blocks = candidate, append(blocks, strings.ToLower(string(candidate)))
		}
	}
	if spec.Kustomize != nil {
		// These only qualify other fields.
		k := *spec.Kustomize
		k.ForceCommonLabels, k.ForceCommonAnnotations, k.CommonAnnotationsEnvsubst = false, false, false
		k.LabelWithoutSelector, k.LabelIncludeTemplates = false, false
		spec.Kustomize = &k
	}
	note(argo.ApplicationSourceTypeHelm, isSet(spec.Helm))
	note(argo.ApplicationSourceTypeKustomize, isSet(spec.Kustomize))
	note(argo.ApplicationSourceTypeDirectory, isSet(spec.Directory))
	note(argo.ApplicationSourceTypePlugin, spec.Plugin != nil)
	if len(blocks) > 1 {
		return "", fmt.Errorf("the source sets %s; it may have only one tool", strings.Join(blocks, " and "))
	}
	return chosen, nil
}

// isSet reports whether a block has any field that is not at its default.
func isSet[Block any](block *Block) bool {
	if block == nil {
		return false
	}
	data, _ := json.Marshal(block)
	return string(data) != "{}" && string(data) != `{"jsonnet":{}}`
}

func discoverTool(job *tool.Job) (argo.ApplicationSourceType, error) {
	if name, err := kustomize.Find(job); name != "" || err != nil {
		return argo.ApplicationSourceTypeKustomize, err
	}
	if found, err := job.Files().Has(path.Join(job.Dir, "Chart.yaml"), wire.File); found || err != nil {
		return argo.ApplicationSourceTypeHelm, err
	}
	return argo.ApplicationSourceTypeDirectory, nil
}
