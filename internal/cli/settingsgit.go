package cli

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/reach"
	"github.com/moorcd/moor/internal/render"
	"github.com/moorcd/moor/internal/settings"
	"github.com/moorcd/moor/internal/source/git"
)

// settingsInGit holds the flags that say where the settings are written down.
type settingsInGit struct {
	path, repo, revision, name string
	values                     []string
	recurse                    bool
}

func (o *settingsInGit) bind(flags *pflag.FlagSet) {
	flags.StringVar(&o.path, "path", "", "folder or file with the settings: on this machine, or in --repo")
	flags.StringVar(&o.repo, "repo", "", "URL of a Git repository, which is reached as the first cluster reaches it")
	flags.StringVar(&o.revision, "revision", "", "branch, tag or commit of --repo (default: HEAD)")
	flags.StringVar(&o.name, "name", "argocd", "Helm's release name")
	flags.StringArrayVarP(&o.values, "values", "f", nil, "a Helm value file; in --repo it is found from --path")
	flags.BoolVar(&o.recurse, "recurse", false, "read the subfolders of a folder of plain manifests too")
}

func (o settingsInGit) named() bool { return o.path != "" || o.repo != "" }

func (o settingsInGit) described() bool { return o.revision != "" || len(o.values) > 0 || o.recurse }

// read returns the data of the ConfigMaps that Git has for a cluster.
func (o settingsInGit) read(ctx context.Context, cluster *settingsCluster) (map[string]map[string]string, error) {
	place := strings.TrimSpace(manifest.RedactURL(o.repo) + " " + o.path)
	if o.repo == "" && o.revision != "" {
		return nil, fmt.Errorf("--revision needs --repo; %s is read as it is on disk", place)
	}
	user := newUserRemote()
	defer user.close()
	// Only a fetch needs the Secrets, and a public repository does without.
	repositories, unread := cluster.repositories(ctx)
	remote, objects := clusterRemote{user, repositories, unread}, o.local
	if o.repo != "" {
		objects = o.fetched
	}
	found, err := objects(ctx, remote, cluster)
	if err != nil {
		return nil, err
	}
	configMaps, err := settingsAmong(found, cluster.namespace)
	if err == nil && len(configMaps) == 0 {
		err = fmt.Errorf("%s holds none of the ConfigMaps %s", place, strings.Join(settings.Digested(), ", "))
	}
	return configMaps, err
}

func (o settingsInGit) local(ctx context.Context, remote clusterRemote, cluster *settingsCluster) ([]*manifest.Object, error) {
	if info, err := os.Stat(o.path); err == nil && !info.IsDir() {
		data, err := os.ReadFile(o.path)
		if err != nil {
			return nil, err
		}
		return o.decode(o.path, data)
	}
	var folder localSource
	defer folder.close()
	if err := folder.open(renderOptions{dir: o.path, values: o.values}); err != nil {
		return nil, err
	}
	return o.render(ctx, folder.input, remote, cluster)
}

func (o settingsInGit) fetched(ctx context.Context, remote clusterRemote, cluster *settingsCluster) ([]*manifest.Object, error) {
	content, err := remote.Git(ctx, o.repo, o.revision)
	if err != nil {
		return nil, err
	}
	name := cmp.Or(strings.TrimPrefix(path.Clean("/"+o.path), "/"), ".")
	if info, err := fs.Stat(content.Tree, name); err == nil && !info.IsDir() {
		data, err := content.Tree.ReadFile(name)
		if err != nil {
			return nil, err
		}
		return o.decode(name, data)
	}
	source := argo.ApplicationSource{RepoURL: o.repo, TargetRevision: o.revision, Path: name, Helm: &argo.ApplicationSourceHelm{ValueFiles: o.values}}
	return o.render(ctx, render.Input{Source: source, Content: content}, remote, cluster)
}

// decode reads a single file, which is not rendered.
func (o settingsInGit) decode(name string, data []byte) ([]*manifest.Object, error) {
	if len(o.values) > 0 || o.recurse {
		return nil, fmt.Errorf("--values and --recurse are for a folder, and %s is a file; give its folder with --path", name)
	}
	return manifest.Decode(name, data)
}

// render renders a folder with the cluster's options for Kustomize.
func (o settingsInGit) render(ctx context.Context, input render.Input, remote clusterRemote, cluster *settingsCluster) ([]*manifest.Object, error) {
	input.App = render.App{Name: o.name, Namespace: cluster.namespace, Project: argo.DefaultAppProjectName}
	input.Remote, input.ValuesFileSchemes = remote, settings.Defaults().ValuesFileSchemes
	input.KustomizeBuildOptions = cluster.configMaps[settings.ArgoCDConfigMap]["kustomize.buildOptions"]
	if o.recurse {
		input.Source.Directory = &argo.ApplicationSourceDirectory{Recurse: true}
	}
	var renderer render.Renderer
	defer renderer.Close()
	result, err := renderer.Render(ctx, input)
	if err != nil {
		return nil, fmt.Errorf("render %s: %w", cmp.Or(o.path, "."), err)
	}
	return result.Objects, nil
}

// settingsAmong picks the ConfigMaps of settings. Their namespace counts only where it must choose among several of one name.
func settingsAmong(objects []*manifest.Object, namespace string) (map[string]map[string]string, error) {
	configMaps := map[string]map[string]string{}
	for _, name := range settings.Digested() {
		found := slices.DeleteFunc(slices.Clone(objects), func(o *manifest.Object) bool { return o.Group != "" || o.Kind != "ConfigMap" || o.Name != name })
		if here := slices.DeleteFunc(slices.Clone(found), func(o *manifest.Object) bool { return cmp.Or(o.Namespace, namespace) != namespace }); len(here) > 0 {
			found = here
		}
		if len(found) > 1 {
			return nil, fmt.Errorf("%s is there twice: also as %s", found[0].Describe(), found[1].Describe())
		} else if len(found) == 0 {
			continue
		}
		data, isMap := found[0].Body()["data"].(map[string]any)
		if !isMap && found[0].Body()["data"] != nil {
			return nil, fmt.Errorf("%s: data must be a map", found[0].Describe())
		}
		configMaps[name] = map[string]string{}
		for key, value := range data {
			text, isText := value.(string)
			if !isText && value != nil {
				return nil, fmt.Errorf("%s: the value of %q must be text; put it in quotes", found[0].Describe(), key)
			}
			configMaps[name][key] = text
		}
	}
	return configMaps, nil
}

// clusterRemote reaches Git with a cluster's Secrets, certificates and known hosts.
type clusterRemote struct {
	*userRemote
	repositories settings.Repositories
	// unread is why the Secrets could not be read, or nil.
	unread error
}

// Git implements render.Remote.
func (r clusterRemote) Git(ctx context.Context, repoURL, revision string) (render.Content, error) {
	access := func(url string) (reach.Access, error) { return r.repositories.Access("git", url, ""), nil }
	found, err := r.git.Resolve(ctx, git.Request{URL: repoURL, Revision: revision, Access: r.repositories.Access("git", repoURL, ""), Submodule: access})
	if err != nil && r.unread != nil {
		err = fmt.Errorf("%w; the cluster's Secrets were not used: %w", err, r.unread)
	}
	return render.Content{Tree: found.Tree, Revision: found.SHA, RepoURL: repoURL}, err
}
