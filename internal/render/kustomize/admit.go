package kustomize

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/render/tool"
)

// admit checks the kustomization of a folder before Kustomize acts on it, and
// returns the text to give it, which names no chart and no remote base. The
// first one is the source's own, which gets its edits.
func (b *build) admit(dir folder, file string, text []byte) ([]byte, error) {
	var k types.Kustomization
	if err := k.Unmarshal(text); err != nil {
		return nil, invalidKustomization(file, text, err)
	}
	k.FixKustomization()
	if k.CheckEmpty() != nil {
		// Checked before the edits, which would make a truncated file pass, and all be pruned.
		return nil, fmt.Errorf("%s is empty; write resources: [] if that is meant", file)
	}
	// Kustomize still acts on the field, and would panic.
	if slices.ContainsFunc(k.PatchesJson6902, func(p types.Patch) bool { return p.Target == nil }) {
		return nil, fmt.Errorf("%s: each entry of patchesJson6902 needs a target", file)
	}
	if k.OpenAPI["path"] != "" {
		b.customSchema, b.job.Outcome.Retire = true, true
	}
	defer b.origins.addKustomization(file, &k)
	b.kustomizations[dir.abs()] = file
	edited := b.root == "" && b.job.Spec.Kustomize != nil
	if b.root == "" {
		b.root = file
	}
	if edited {
		if err := b.edit(dir, &k); err != nil {
			return nil, err
		}
	}
	inflated, err := b.inflate(dir, file, &k)
	if err != nil {
		return nil, err
	}
	localised, err := b.localise(dir, file, &k)
	if err != nil || !edited && !inflated && !localised {
		return text, err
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
