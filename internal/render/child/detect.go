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
	"github.com/moorcd/moor/internal/render/typescript"
	"github.com/moorcd/moor/internal/render/wire"
)

// Render merges a source's override files, chooses its tool and runs it.
func Render(job *tool.Job) error {
	if err := mergeOverrides(job); err != nil {
		return err
	}
	chosen, postRender, err := explicitTool(job)
	if err != nil {
		return err
	}
	if taken, err := renderProgram(job, chosen); taken || err != nil {
		return err
	}
	if chosen == "" || chosen == argo.ApplicationSourceTypePlugin {
		if taken, err := renderWithPlugin(job); taken || err != nil {
			return err
		}
		if chosen, err = discoverTool(job); err != nil {
			return err
		}
	}
	job.Outcome.Tool = chosen
	switch chosen {
	case argo.ApplicationSourceTypeHelm:
		job.Outcome.UsesHelm = true
		if err := helm.Render(job); err != nil || !postRender {
			return err
		}
		return kustomize.PostRender(job)
	case argo.ApplicationSourceTypeKustomize:
		return kustomize.Render(job)
	}
	return directory.Render(job)
}

// renderProgram runs the folder's moor.ts, and reports whether that is the source's tool. It
// wins over a directory block, which would find no objects beside it and have the app pruned.
func renderProgram(job *tool.Job, chosen argo.ApplicationSourceType) (bool, error) {
	if chosen == argo.ApplicationSourceTypeHelm || chosen == argo.ApplicationSourceTypeKustomize {
		return false, nil
	}
	if taken, err := typescript.Takes(job); !taken || err != nil {
		return false, err
	}
	if chosen == argo.ApplicationSourceTypeDirectory {
		job.Ignore("directory beside " + wire.Program)
	}
	job.Outcome.Tool = wire.TypeScript
	return true, typescript.Render(job)
}

const postRenderHint = "to apply the kustomize block to the chart's output, give the app the annotation moorcd.io/post-render: kustomize"

// explicitTool returns the tool whose block the source fills in, if there is
// one, and whether a kustomize block is to be applied to that tool's output.
func explicitTool(job *tool.Job) (chosen argo.ApplicationSourceType, postRender bool, err error) {
	tools := toolBlocks(job.Spec)
	names := strings.ToLower(strings.Join(tools, " and "))
	if names == "kustomize" {
		// A chart that needs no values has no helm block.
		if chosen, err = discoverTool(job); chosen != argo.ApplicationSourceTypeHelm || err != nil {
			return argo.ApplicationSourceTypeKustomize, false, err
		}
		if !job.PostRender {
			return "", false, fmt.Errorf("the source is a Helm chart with no kustomization.yaml; %s", postRenderHint)
		}
		return chosen, true, nil
	}
	switch {
	case len(tools) == 0:
		return "", false, nil
	case len(tools) == 1:
		return argo.ApplicationSourceType(tools[0]), false, nil
	case names != "helm and kustomize":
		return "", false, fmt.Errorf("the source sets %s; it may have only one tool", names)
	case !job.PostRender:
		return "", false, fmt.Errorf("the source sets %s; it may have only one tool; %s", names, postRenderHint)
	}
	return argo.ApplicationSourceTypeHelm, true, nil
}

// toolBlocks returns the tools whose blocks the source fills in. An empty
// plugin block counts, since it asks for a plugin to be discovered.
func toolBlocks(spec argo.ApplicationSource) []string {
	var tools []string
	note := func(candidate argo.ApplicationSourceType, set bool) {
		if set {
			tools = append(tools, string(candidate))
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
	return tools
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
