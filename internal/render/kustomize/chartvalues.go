package kustomize

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/kustomize/kyaml/yaml/merge2"
	"sigs.k8s.io/yaml"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/render/helm"
	"github.com/moorcd/moor/internal/render/tool"
)

// chartValues returns the value files that Kustomize would give Helm.
func (b *build) chartValues(c inflation, chart helm.Request) ([]helm.Text, error) {
	if !slices.Contains([]string{"", "merge", "override", "replace"}, c.ValuesMerge) {
		return nil, fmt.Errorf("%s: valuesMerge must be merge, override or replace", c.place)
	}
	var first helm.Text
	var err error
	if len(c.ValuesInline) == 0 || c.ValuesMerge != "replace" {
		if first, err = b.valuesFile(c, chart, c.ValuesFile); err != nil {
			return nil, err
		}
	}
	if len(c.ValuesInline) > 0 {
		b.job.Hide(c.ValuesInline)
		if first, err = mergeInline(c, first); err != nil {
			return nil, fmt.Errorf("%s: %w", c.place, err)
		}
	}
	values := []helm.Text{first}
	for _, name := range c.AdditionalValuesFiles {
		text, err := b.valuesFile(c, chart, name)
		if err != nil {
			return nil, err
		}
		values = append(values, text)
	}
	return values, nil
}

// valuesFile returns a file as plain text. With no name it is the chart's own
// values.yaml. One in the chart's home is read from the chart, also if that is remote.
func (b *build) valuesFile(c inflation, chart helm.Request, name string) (text helm.Text, err error) {
	inChart, isInHome := cutFolder(path.Clean(name), c.home())
	if name == "" {
		inChart = "values.yaml"
	}
	if name == "" || isInHome && chart.Files != c.dir.files {
		inChart = path.Join(chart.Dir, inChart)
		text.File = chart.Files.Describe(inChart)
		if text.Data, err = chart.Files.ReadFile(inChart); err != nil && (name != "" || !errors.Is(err, fs.ErrNotExist)) {
			return text, fmt.Errorf("%s: %w", c.place, err)
		}
	} else if text, err = b.load(c.dir, c.place, name); err != nil {
		return text, err
	}
	if text.Data, err = b.job.Plain(text.File, text.Data); err == nil {
		text.Data, err = tool.Text(text.File, text.Data)
	}
	return text, err
}

// mergeInline joins valuesInline with a file by Kustomize's rules, which are not Helm's.
func mergeInline(c inflation, file helm.Text) (helm.Text, error) {
	documents, err := manifest.Documents(file.File, file.Data)
	if err != nil {
		return file, err
	}
	values := c.ValuesInline
	if len(documents) > 0 {
		// The library's messages quote the values.
		invalid := fmt.Errorf("valuesInline cannot be merged with %s: a value is a map or a list in one and not in the other", file.File)
		low, fileErr := kyaml.Parse(string(file.Data))
		high, inlineErr := kyaml.FromMap(values)
		if cmp.Or(fileErr, inlineErr) != nil {
			return file, invalid
		}
		if c.ValuesMerge == "merge" {
			low, high = high, low
		}
		merged, err := merge2.Merge(high, low, kyaml.MergeOptions{})
		if err == nil {
			values, err = merged.Map()
		}
		if err != nil {
			return file, invalid
		}
	}
	data, err := yaml.Marshal(values)
	return helm.Text{File: "valuesInline", Data: data}, err
}
