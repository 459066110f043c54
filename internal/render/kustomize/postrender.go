package kustomize

import "github.com/moorcd/moor/internal/render/tool"

// PostRender applies the source's kustomize block to the job's output.
func PostRender(*tool.Job) error { return tool.NotSupported("kustomize", "edits of a chart's output") }
