package render

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/render/plugin"
	"github.com/moorcd/moor/internal/render/tool"
	"github.com/moorcd/moor/internal/render/wire"
)

const revisionVariable = "ARGOCD_APP_REVISION"

// findPlugin answers a FindPlugin. Its fact is the answer of the discovery, not
// what that read, so an app that no plugin wants does not depend on the whole
// commit. If a plugin does, the fact also sums up all that the plugin will get.
func (in *Input) findPlugin(ctx context.Context, need wire.Need) (fetched, error) {
	found, job, err := in.plugin(ctx, need)
	if found == nil {
		return fetched{}, err
	}
	content, narrowed := in.narrowedContent()
	if !narrowed {
		if content, err = in.Content.Tree.ID("."); err != nil {
			return fetched{}, err
		}
	}
	parts := [][]byte{[]byte(found.Name), []byte(found.ID), []byte(content)}
	for _, variable := range job.Env {
		// Where the app passes the revision on by name, it is in another variable too.
		if !narrowed || !strings.HasPrefix(variable, revisionVariable) {
			parts = append(parts, []byte(variable))
		}
	}
	return fetched{value: digest(parts...), answer: wire.Answer{Yes: true, Text: found.Name}}, nil
}

func (in *Input) generate(ctx context.Context, need wire.Need) (fetched, error) {
	found, job, err := in.plugin(ctx, need)
	if err != nil {
		return fetched{}, err
	} else if found == nil {
		return fetched{}, fmt.Errorf("the source's plugin is %w any more", plugin.ErrUnavailable)
	}
	output, err := found.Generate(ctx, job)
	return fetched{answer: wire.Answer{Data: output}}, err
}

// plugin returns the plugin for a need, if there is one, and the job to give it.
func (in *Input) plugin(ctx context.Context, need wire.Need) (*plugin.Plugin, plugin.Job, error) {
	job := plugin.Job{Tree: in.Content.Tree, Dir: need.Args[0], Reads: in.pluginReads(), Limits: in.Limits}
	var spec *argo.ApplicationSourcePlugin
	if block := need.Args[1]; block != "" {
		if err := json.Unmarshal([]byte(block), &spec); err != nil {
			return nil, job, errors.New("the plugin block is not valid JSON")
		}
	} else if in.Plugins == nil {
		return nil, job, nil
	}
	var err error
	if job.Env, err = plugin.Env(spec, in.pluginVariables()); err != nil {
		return nil, job, err
	}
	query := plugin.Query{Tree: job.Tree, Dir: job.Dir, Env: job.Env, Limits: job.Limits}
	if spec != nil {
		query.Name = spec.Name
	}
	found, err := in.Plugins.Find(ctx, query)
	return found, job, err
}

func (in *Input) pluginVariables() map[string]string {
	variables := map[string]string{"KUBE_VERSION": in.Cluster.KubeVersion, "KUBE_API_VERSIONS": strings.Join(in.Cluster.APIVersions, ",")}
	for _, name := range []string{
		"ARGOCD_APP_NAME", "ARGOCD_APP_NAMESPACE", "ARGOCD_APP_PROJECT_NAME",
		revisionVariable, revisionVariable + "_SHORT", revisionVariable + "_SHORT_8",
		"ARGOCD_APP_SOURCE_PATH", "ARGOCD_APP_SOURCE_REPO_URL", "ARGOCD_APP_SOURCE_TARGET_REVISION",
	} {
		variables[name] = in.variable(name)
	}
	return variables
}

// pluginReads returns PluginPaths from the root, each up to its first wildcard.
func (in *Input) pluginReads() (reads []string) {
	for _, entry := range in.PluginPaths {
		if entry = strings.TrimSpace(entry); entry == "" {
			continue
		}
		name := tool.Join(in.Source.Path, entry)
		if !fs.ValidPath(name) {
			return nil
		} else if tool.IsGlob(entry) {
			name, _ = doublestar.SplitPattern(name)
		}
		reads = append(reads, name)
	}
	return reads
}

// narrowedContent sums up what is at PluginPaths. If one of them cannot be
// followed, nothing is narrowed: too many renders are better than a stale one.
func (in *Input) narrowedContent() (content string, narrowed bool) {
	tree := in.Content.Tree
	var parts [][]byte
	for _, entry := range in.PluginPaths {
		if entry = strings.TrimSpace(entry); entry == "" {
			continue
		}
		narrowed = true
		names := []string{tool.Join(in.Source.Path, entry)}
		if !fs.ValidPath(names[0]) {
			return "", false
		}
		if tool.IsGlob(entry) {
			var err error
			if names, err = doublestar.Glob(tree, names[0], doublestar.WithFailOnIOErrors(), doublestar.WithNoFollow()); err != nil {
				return "", false
			}
		}
		for _, name := range names {
			id, err := tree.ID(name)
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return "", false
			}
			parts = append(parts, []byte(name), []byte(id))
		}
	}
	return digest(parts...), narrowed
}
