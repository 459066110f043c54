package kustomize

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/pkg/util"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/moorcd/moor/internal/render/tool"
	"github.com/moorcd/moor/internal/render/wire"
)

// edit changes the source's kustomization as its kustomize block says, to the
// same effect as the kustomize edit commands.
func (b *build) edit(dir folder, k *types.Kustomization) error {
	k.NamePrefix = cmp.Or(b.edits.NamePrefix, k.NamePrefix)
	k.NameSuffix = cmp.Or(b.edits.NameSuffix, k.NameSuffix)
	k.Namespace = cmp.Or(b.edits.Namespace, k.Namespace)
	for _, step := range []func(*types.Kustomization) error{
		b.setImages, b.setReplicas, b.addLabels, b.addAnnotations, b.addPatches,
	} {
		if err := step(k); err != nil {
			return err
		}
	}
	return b.addComponents(dir, k)
}

// setImages replaces the entries of the same names. A * keeps that part of the old entry.
func (b *build) setImages(k *types.Kustomization) error {
	if len(b.edits.Images) == 0 {
		return nil
	}
	old := map[string]types.Image{}
	for _, image := range slices.Backward(k.Images) {
		old[image.Name] = image
	}
	images := maps.Clone(old)
	for i, entry := range b.edits.Images {
		text := b.job.Expand(string(entry))
		var image types.Image
		if name, replacement, found := strings.Cut(text, "="); found && name != "" {
			image.Name = name
			image.NewName, image.NewTag, image.Digest = util.SplitImageName(replacement)
		} else if image.Name, image.NewTag, image.Digest = util.SplitImageName(text); image.Name == text || found {
			return fmt.Errorf("kustomize.images[%d]: expected NAME:TAG, NAME@DIGEST or NAME=IMAGE", i)
		}
		keep := func(part *string, before string) {
			if *part == "*" {
				*part = before
			}
		}
		keep(&image.NewName, old[image.Name].NewName)
		keep(&image.NewTag, old[image.Name].NewTag)
		keep(&image.Digest, old[image.Name].Digest)
		images[image.Name] = image
	}
	k.Images = slices.SortedFunc(maps.Values(images), func(a, b types.Image) int { return cmp.Compare(a.Name, b.Name) })
	return nil
}

func (b *build) setReplicas(k *types.Kustomization) error {
	for _, entry := range b.edits.Replicas {
		count, err := strconv.ParseUint(entry.Count.String(), 10, 31)
		if err != nil {
			return fmt.Errorf("kustomize.replicas: the count of %q must be a whole number, 0 or more", entry.Name)
		}
		k.Replicas = slices.DeleteFunc(k.Replicas, func(r types.Replica) bool { return r.Name == entry.Name })
		k.Replicas = append(k.Replicas, types.Replica{Name: entry.Name, Count: int64(count)})
	}
	return nil
}

func (b *build) addLabels(k *types.Kustomization) error {
	e := b.edits
	if len(e.CommonLabels) == 0 {
		return nil
	}
	if e.LabelIncludeTemplates && !e.LabelWithoutSelector {
		return errors.New("kustomize.labelIncludeTemplates needs kustomize.labelWithoutSelector")
	}
	pairs := &k.CommonLabels // It is the field that kustomize edit sets.
	if e.LabelWithoutSelector {
		i := slices.IndexFunc(k.Labels, func(l types.Label) bool {
			return !l.IncludeSelectors && l.IncludeTemplates == e.LabelIncludeTemplates
		})
		if i < 0 {
			i, k.Labels = len(k.Labels), append(k.Labels, types.Label{IncludeTemplates: e.LabelIncludeTemplates})
		}
		pairs = &k.Labels[i].Pairs
	}
	return b.addPairs(pairs, e.CommonLabels, "Labels", e.ForceCommonLabels, b.job.Expand)
}

func (b *build) addAnnotations(k *types.Kustomization) error {
	expand := strings.Clone
	if b.edits.CommonAnnotationsEnvsubst {
		expand = b.job.Expand
	}
	return b.addPairs(&k.CommonAnnotations, b.edits.CommonAnnotations, "Annotations", b.edits.ForceCommonAnnotations, expand)
}

func (b *build) addPairs(to *map[string]string, pairs map[string]string, what string, force bool, expand func(string) string) error {
	for _, name := range slices.Sorted(maps.Keys(pairs)) {
		if _, taken := (*to)[name]; taken && !force {
			return fmt.Errorf("kustomize.common%s: %s sets %q already; set kustomize.forceCommon%[1]s to replace it", what, b.root, name)
		}
		value := expand(pairs[name])
		if len(value) >= 2 && value[0] == '"' && value[len(value)-1] == '"' {
			value = value[1 : len(value)-1]
		}
		if *to == nil {
			*to = map[string]string{}
		}
		(*to)[name] = value
	}
	return nil
}

func (b *build) addPatches(k *types.Kustomization) error {
	for _, entry := range b.edits.Patches {
		// The two types have the same fields.
		var patch types.Patch
		data, err := json.Marshal(entry)
		if err == nil {
			err = json.Unmarshal(data, &patch)
		}
		if err != nil {
			return fmt.Errorf("kustomize.patches: %w", tool.FieldError(err))
		}
		if err := b.inline(&patch); err != nil {
			return fmt.Errorf("kustomize.patches: %w", err)
		}
		k.Patches = append(k.Patches, patch)
	}
	return nil
}

// cutRef returns the repository that a path starts with as $ref/, and the rest of the path.
func (b *build) cutRef(entry string) (files tool.Files, name string, found bool) {
	first, name, _ := strings.Cut(entry, "/")
	ref, found := strings.CutPrefix(first, "$")
	return b.job.RefFiles(ref), name, found && slices.Contains(b.job.Refs, ref)
}

// inline reads the file of a patch that Kustomize could not: one in a ref, or
// one for a chart, which is found as a value file is.
func (b *build) inline(patch *types.Patch) error {
	files, name, isRef := b.cutRef(patch.Path)
	switch first, _, _ := strings.Cut(patch.Path, "/"); {
	case patch.Patch != "":
		return nil
	case isRef:
		name = tool.Join(".", name)
	case strings.HasPrefix(first, "$"):
		return fmt.Errorf("%s names no source; give one of the app's sources ref: %s", first, first[1:])
	case !b.afterChart || patch.Path == "" || strings.Contains(patch.Path, "://"):
		return nil
	default:
		files, name = b.job.Files(), tool.Join(b.job.Dir, patch.Path)
	}
	data, err := files.ReadFile(name)
	if err == nil {
		data, err = b.prepare(files.Describe(name), data, parsed)
	}
	patch.Path, patch.Patch = "", string(data)
	return err
}

func (b *build) addComponents(dir folder, k *types.Kustomization) error {
	for _, entry := range b.edits.Components {
		found, err := b.findComponents(dir, entry)
		if err != nil {
			return fmt.Errorf("kustomize.components: %w", err)
		}
		if len(found) == 0 && !b.edits.IgnoreMissingComponents {
			return fmt.Errorf("kustomize.components: there is no folder %s", b.describeComponent(entry))
		}
		for _, component := range found {
			if !slices.Contains(k.Components, component) {
				k.Components = append(k.Components, component)
			}
		}
	}
	return nil
}

func (b *build) describeComponent(entry string) string {
	if _, _, isRef := b.cutRef(entry); isRef {
		return entry
	}
	return path.Join(b.job.Dir, entry)
}

// findComponents returns the folders that an entry names, as the source's kustomization must name them.
func (b *build) findComponents(dir folder, entry string) ([]string, error) {
	if remote.MatchString(entry) {
		return []string{entry}, nil
	}
	link := ""
	if files, name, isRef := b.cutRef(entry); isRef {
		ref := b.mount(files)
		link, dir, entry = b.addLink(dir, ref), folder{ref, "."}, name
	}
	if !tool.IsGlob(entry) {
		_, err := dir.files.Stat(path.Join(dir.name, entry))
		if errors.Is(err, fs.ErrNotExist) {
			return nil, nil
		} else if link != "" {
			entry = path.Join(link, entry)
		}
		return []string{entry}, err
	}
	found, err := dir.files.Glob(path.Join(dir.name, entry), wire.Folder)
	for i := 0; i < len(found) && err == nil; i++ {
		found[i], err = filepath.Rel(dir.name, found[i])
		found[i] = path.Join(link, found[i])
	}
	return found, err
}
