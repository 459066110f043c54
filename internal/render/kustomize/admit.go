package kustomize

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/render/tool"
)

// admit checks a kustomization before Kustomize acts on it, and returns the
// text to give it. The first one is the source's own, which gets its edits.
func (b *build) admit(file string, text []byte) ([]byte, error) {
	var k types.Kustomization
	if err := k.Unmarshal(text); err != nil {
		return nil, invalidKustomization(file, text, err)
	}
	if err := checkLocal(&k); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	k.FixKustomization()
	if k.CheckEmpty() != nil {
		// Checked before the edits, which would make a truncated file pass, and all be pruned.
		return nil, fmt.Errorf("%s is empty; write resources: [] if that is meant", file)
	}
	if k.OpenAPI["path"] != "" {
		b.customSchema, b.job.Outcome.Retire = true, true
	}
	defer b.origins.addKustomization(file, &k)
	isRoot := b.root == ""
	if isRoot {
		b.root = file
	}
	if !isRoot || b.job.Spec.Kustomize == nil {
		return text, nil
	}
	if err := b.edit(&k); err != nil {
		return nil, err
	}
	if k.MetaData == nil {
		k.MetaData = &types.ObjectMeta{} // An empty list is not written, and the file must not come out empty.
	}
	return yaml.Marshal(k)
}

var unknownField = regexp.MustCompile(`unknown field "([^"]*)"`)

func invalidKustomization(file string, text []byte, err error) error {
	if _, syntax := manifest.Documents(file, text); syntax != nil {
		return syntax
	}
	unknown := unknownField.FindStringSubmatch(err.Error())
	if unknown == nil {
		return fmt.Errorf("%s: %w", file, tool.FieldError(err))
	}
	at := manifest.Origin{File: file}
	if i := bytes.Index(text, []byte(unknown[1]+":")); i >= 0 {
		at.Line = 1 + bytes.Count(text[:i], []byte("\n"))
	}
	return fmt.Errorf("%s: %s", at, unknown[0])
}

var (
	// fetched matches what Kustomize downloads in place of any file.
	fetched = regexp.MustCompile(`(?i)^https?:`)
	// cloned matches what it clones in place of a folder: a URL, user@host:path, or a path on GitHub.
	cloned = regexp.MustCompile(`(?is)^(git::)?((https?|ssh|file|oci)://|github\.com[/:]|[a-z][a-z0-9-]*@.*(/|\.git))`)
)

// reference is a field's paths.
type reference struct {
	field string
	paths []string
}

// checkLocal refuses a kustomization that would have Kustomize use the network or run a program.
//
//nolint:staticcheck // Kustomize still acts on deprecated fields.
func checkLocal(k *types.Kustomization) error {
	if len(k.HelmCharts) > 0 {
		return tool.NotSupported("helmCharts", "Helm charts in a kustomization")
	}
	if len(k.HelmChartInflationGenerator) > 0 {
		return tool.NotSupported("helmChartInflationGenerator", "Helm charts in a kustomization")
	}
	plugins := []reference{{"generators", k.Generators}, {"transformers", k.Transformers}, {"validators", k.Validators}}
	for _, r := range append([]reference{{"resources", k.Resources}, {"bases", k.Bases}, {"components", k.Components}}, plugins...) {
		if err := r.checkFolders(); err != nil {
			return err
		}
	}
	for _, r := range fileReferences(k) {
		if err := r.checkFiles(); err != nil {
			return err
		}
	}
	for _, r := range plugins {
		for _, inline := range r.paths {
			if err := checkPlugins(r.field, []byte(inline)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r reference) checkFolders() error {
	if i := slices.IndexFunc(r.paths, cloned.MatchString); i >= 0 {
		return tool.NotSupported(r.field+": "+tool.ShortURL(r.paths[i]), "remote files and bases")
	}
	return r.checkFiles()
}

func (r reference) checkFiles() error {
	if i := slices.IndexFunc(r.paths, fetched.MatchString); i >= 0 {
		return tool.NotSupported(r.field+": "+tool.ShortURL(r.paths[i]), "remote files")
	}
	return nil
}

// fileReferences returns the fields that name only files.
//
//nolint:staticcheck // Kustomize still acts on deprecated fields.
func fileReferences(k *types.Kustomization) []reference {
	all := []reference{{"crds", k.Crds}, {"configurations", k.Configurations}, {"openapi", []string{k.OpenAPI["path"]}}}
	add := func(field string, paths ...string) { all = append(all, reference{field, paths}) }
	for _, p := range k.Patches {
		add("patches", p.Path)
	}
	for _, p := range k.PatchesJson6902 {
		add("patchesJson6902", p.Path)
	}
	for _, p := range k.PatchesStrategicMerge {
		add("patchesStrategicMerge", string(p))
	}
	for _, r := range k.Replacements {
		add("replacements", r.Path)
	}
	for _, g := range k.ConfigMapGenerator {
		add("configMapGenerator", sourcePaths(g.KvPairSources)...)
	}
	for _, g := range k.SecretGenerator {
		add("secretGenerator", sourcePaths(g.KvPairSources)...)
	}
	return all
}

func sourcePaths(sources types.KvPairSources) []string {
	paths := slices.Concat(sources.EnvSources, sources.FileSources, []string{sources.EnvSource})
	for _, source := range sources.FileSources {
		_, file, _ := strings.Cut(source, "=")
		paths = append(paths, file)
	}
	return paths
}

// pluginConfig has the fields in which Kustomize's built-in plugins name files.
type pluginConfig struct {
	types.KvPairSources
	Path           string                   `json:"path"`
	Paths          []string                 `json:"paths"`
	TargetFilePath string                   `json:"targetFilePath"`
	Replacements   []types.ReplacementField `json:"replacements"`
}

// checkPlugins does for the configurations of built-in plugins what checkLocal does for a kustomization.
func checkPlugins(place string, text []byte) error {
	if !bytes.Contains(text, []byte(konfig.BuiltinPluginApiVersion)) {
		return nil
	}
	documents, _ := manifest.Documents(place, text) // Kustomize reports what does not parse.
	for _, document := range documents {
		if manifest.Field(document.Value, "apiVersion") != konfig.BuiltinPluginApiVersion {
			continue
		}
		field := fmt.Sprintf("%s: %v", place, manifest.Field(document.Value, "kind"))
		if manifest.Field(document.Value, "kind") == "HelmChartInflationGenerator" {
			return tool.NotSupported(field, "Helm charts in a kustomization")
		}
		var config pluginConfig
		if data, err := yaml.Marshal(document.Value); err != nil || yaml.Unmarshal(data, &config) != nil {
			continue
		}
		paths := slices.Concat(sourcePaths(config.KvPairSources), config.Paths, []string{config.Path, config.TargetFilePath})
		for _, r := range config.Replacements {
			paths = append(paths, r.Path)
		}
		if err := (reference{field, paths}).checkFiles(); err != nil {
			return err
		}
	}
	return nil
}
