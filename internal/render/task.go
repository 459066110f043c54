package render

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/render/wire"
)

// newTask returns what a child is told about a source. Where the source comes
// from is left out: its URL may hold credentials, and the same files render
// alike from any branch. A source that only provides a ref gets no Dir.
func newTask(in *Input, spec argo.ApplicationSource) (wire.Task, error) {
	task := wire.Task{
		AppName: in.App.Name, InstanceName: in.App.InstanceName, Namespace: in.App.Namespace,
		Refs: slices.Sorted(maps.Keys(in.Refs)), PostRender: in.PostRender, Limits: in.Limits,
	}
	if spec.Chart != "" {
		spec.Path = ""
	}
	switch {
	case spec.Ref != "" && spec.Path == "" && spec.Chart == "":
		return task, nil
	case in.Content.Tree == nil:
		return task, errors.New("the source has no content to render")
	case path.IsAbs(spec.Path):
		return task, fmt.Errorf("path %q is absolute; write it from the repository's root, without the first slash", spec.Path)
	}
	task.Dir = path.Clean(spec.Path)
	spec.RepoURL, spec.TargetRevision, spec.TagPrefix, spec.Name, spec.Ref = "", "", "", "", ""
	var err error
	if task.Source, err = json.Marshal(spec); err != nil {
		// The encoder's message may quote the values.
		return task, errors.New("helm.valuesObject is not valid JSON")
	}
	return task, nil
}

// keyOf sums up a task, but for its limits: raising one changes no result.
func keyOf(task wire.Task) manifest.Digest {
	return sha256.Sum256(fmt.Appendf(task.Source[:len(task.Source):len(task.Source)], "%q%q%q%q%q%t",
		task.Dir, task.AppName, task.InstanceName, task.Namespace, task.Refs, task.PostRender))
}

// variable returns a build variable's value, or "" for an unknown one.
func (in *Input) variable(name string) string {
	revision := in.Content.Revision
	switch name {
	case "ARGOCD_APP_NAME":
		return in.App.InstanceName
	case "ARGOCD_APP_NAMESPACE":
		return in.App.Namespace
	case "ARGOCD_APP_PROJECT_NAME":
		return in.App.Project
	case "ARGOCD_APP_REVISION":
		return revision
	case "ARGOCD_APP_REVISION_SHORT":
		return revision[:min(len(revision), 7)]
	case "ARGOCD_APP_REVISION_SHORT_8":
		return revision[:min(len(revision), 8)]
	case "ARGOCD_APP_SOURCE_PATH":
		return in.Source.Path
	case "ARGOCD_APP_SOURCE_REPO_URL":
		if in.Content.RepoURL == "" {
			return manifest.RedactURL(in.Source.RepoURL)
		}
		return manifest.RedactURL(in.Content.RepoURL)
	case "ARGOCD_APP_SOURCE_TARGET_REVISION":
		return in.Source.TargetRevision
	}
	return ""
}
