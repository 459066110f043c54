package child

import (
	"encoding/json"
	"fmt"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/render/tool"
	"github.com/moorcd/moor/internal/render/wire"
)

// renderWithPlugin emits what the source's plugin prints, and reports whether it has one.
func renderWithPlugin(job *tool.Job) (bool, error) {
	dir, err := job.Files().Stat(job.Dir)
	if err != nil {
		return false, err
	}
	args := wire.Args{dir.Name}
	if job.Spec.Plugin != nil {
		block, err := json.Marshal(job.Spec.Plugin)
		if err != nil {
			return false, err
		}
		args[1] = string(block)
	}
	found, err := job.Fetch(wire.Need{Kind: wire.FindPlugin, Args: args})
	switch {
	case err != nil:
		return false, err
	case !found.Yes && job.Spec.Plugin != nil:
		return false, fmt.Errorf("plugin: no sidecar's discover rule accepts the folder %q; set plugin.name", job.Dir)
	case !found.Yes:
		return false, nil
	}
	job.Outcome.Tool = argo.ApplicationSourceTypePlugin
	output, err := job.Fetch(wire.Need{Kind: wire.Generate, Args: args})
	if err != nil {
		return true, err
	}
	objects, err := manifest.Decode("", output.Data)
	if err != nil {
		return true, fmt.Errorf("plugin %s: in its output, %w", found.Text, err)
	}
	for _, o := range objects {
		o.Origin = manifest.Origin{File: job.Dir}
	}
	return true, job.Emit(objects...)
}
