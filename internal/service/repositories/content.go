package repositories

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/rpc"
)

// Files are read in the server's own process here, so the bounds are tighter than a render's.
const (
	maxEntries     = 200_000
	maxValuesBytes = 1 << 20
	// maxParameterBytes bounds what aliases and deep nesting can make of a small file.
	maxParameterBytes = 4 << 20
)

// toolOf returns the tool that a file's name stands for, or "".
func toolOf(name string) argo.ApplicationSourceType {
	switch name {
	case "Chart.yaml":
		return argo.ApplicationSourceTypeHelm
	case "kustomization.yaml", "kustomization.yml", "Kustomization":
		return argo.ApplicationSourceTypeKustomize
	}
	return ""
}

// appsIn passes over the folders that cannot be read, such as submodules that the project does not allow.
func appsIn(ctx context.Context, files fs.FS) (apps []*rpc.RepoApp, err error) {
	seen, tools := 0, map[string]argo.ApplicationSourceType{}
	err = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, unreadable error) error {
		if seen++; seen > maxEntries {
			return rpc.Errorf(rpc.ResourceExhausted, "the repository has more than %d files; give the app's path yourself", maxEntries)
		}
		if unreadable != nil && name == "." {
			return unreadable
		}
		if unreadable == nil && toolOf(entry.Name()) != "" && tools[path.Dir(name)] != argo.ApplicationSourceTypeKustomize {
			tools[path.Dir(name)] = toolOf(entry.Name())
		}
		return ctx.Err()
	})
	for _, dir := range slices.Sorted(maps.Keys(tools)) {
		apps = append(apps, &rpc.RepoApp{Path: dir, Type: string(tools[dir])})
	}
	return apps, err
}

func detailsOf(files fs.FS, src argo.ApplicationSource) (*rpc.RepoAppDetails, error) {
	dir := path.Clean(src.Path)
	if src.Chart != "" {
		dir = "."
	}
	entries, err := fs.ReadDir(files, dir)
	if err != nil {
		return nil, rpc.Errorf(rpc.NotFound, "the source has no folder %q: %w", src.Path, err)
	}
	has := func(tool argo.ApplicationSourceType) bool {
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return toolOf(entry.Name()) == tool })
	}
	tool := argo.ApplicationSourceTypeDirectory
	switch {
	case src.Plugin != nil:
		tool = argo.ApplicationSourceTypePlugin
	case src.Directory != nil:
	case src.Helm != nil, src.Chart != "", src.Kustomize == nil && has(argo.ApplicationSourceTypeHelm) && !has(argo.ApplicationSourceTypeKustomize):
		chart, err := chartDetails(files, dir, entries)
		return &rpc.RepoAppDetails{Type: string(argo.ApplicationSourceTypeHelm), Helm: chart}, err
	case src.Kustomize != nil, has(argo.ApplicationSourceTypeKustomize):
		tool = argo.ApplicationSourceTypeKustomize
	}
	return &rpc.RepoAppDetails{Type: string(tool)}, nil
}

func chartDetails(files fs.FS, dir string, entries []fs.DirEntry) (*rpc.HelmDetails, error) {
	chart := &rpc.HelmDetails{}
	for _, entry := range entries {
		if name := entry.Name(); !entry.IsDir() && strings.Contains(name, "values") && (path.Ext(name) == ".yaml" || path.Ext(name) == ".yml") {
			chart.ValueFiles = append(chart.ValueFiles, name)
		}
	}
	name := path.Join(dir, "values.yaml")
	switch info, err := fs.Stat(files, name); {
	case errors.Is(err, fs.ErrNotExist):
		return chart, nil
	case err != nil:
		return nil, err
	case info.Size() > maxValuesBytes:
		return nil, rpc.Errorf(rpc.ResourceExhausted, "%s is larger than %d MiB", name, maxValuesBytes>>20)
	}
	data, err := fs.ReadFile(files, name)
	if err != nil {
		return nil, err
	}
	documents, err := manifest.Documents(name, data)
	if err != nil {
		return nil, rpc.Errorf(rpc.InvalidArgument, "%w", err)
	}
	chart.Values = string(data)
	if len(documents) > 0 && flatten(chart, "", documents[0].Value, maxParameterBytes) < 0 {
		return nil, rpc.Errorf(rpc.ResourceExhausted, "the parameters of %s come to more than %d MiB", name, maxParameterBytes>>20)
	}
	return chart, nil
}

// flatten adds the leaves of a value as parameters, and returns what is left of a budget of bytes.
func flatten(chart *rpc.HelmDetails, name string, value any, budget int) int {
	if budget -= len(name); budget < 0 {
		return budget
	}
	switch value := value.(type) {
	case nil:
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			budget = flatten(chart, strings.TrimPrefix(name+"."+strings.ReplaceAll(key, ".", `\.`), "."), value[key], budget)
		}
	case []any:
		for i, item := range value {
			budget = flatten(chart, fmt.Sprintf("%s[%d]", name, i), item, budget)
		}
	default:
		parameter := &argo.HelmParameter{Name: name, Value: fmt.Sprint(value)}
		chart.Parameters, budget = append(chart.Parameters, parameter), budget-len(parameter.Value)
	}
	return budget
}
