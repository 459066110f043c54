package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/spf13/cobra"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiextensionsv1beta1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1beta1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/moorcd/moor/internal/lint"
	"github.com/moorcd/moor/internal/render"
)

type lintOptions struct {
	paths, exclude, ignore, values            []string
	kubeVersion, buildOptions, output, failOn string
}

func newLintCommand(streams Streams) *cobra.Command {
	var o lintOptions
	var rules strings.Builder
	for _, rule := range lint.Rules {
		_, _ = fmt.Fprintf(&rules, "  %-18s %-8s %s\n", rule.ID, rule.Severity, rule.Summary)
	}
	cmd := &cobra.Command{
		Use:   "lint [PATH...]",
		Short: "Find mistakes in manifests, with no cluster and no network",
		Long: `Check files and folders, by default the current one:

  1. Find the kustomizations, charts, moor.ts folders and plain manifests.
  2. Render them. A base is checked through its overlays, and a chart with the values of its Applications.
  3. Print each finding once, with its file, its line and what to do.

The rules:

` + rules.String() + `
To silence rules for an object, list them in its annotation moorcd.io/lint-ignore. For one line, put the
comment "# moorcd.io/lint-ignore: RULE" on it or above it.

The exit code is 0 if no finding reaches --fail-on, 2 if one does, and 1 if the check could not run.`,
		Example: `  moor lint
  moor lint apps/shop --kube-version 1.34 --ignore unpinned-revision
  moor lint --fail-on never -o sarif > moor.sarif`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if o.paths = args; len(args) == 0 {
				o.paths = []string{"."}
			}
			return runLint(cmd.Context(), o, streams)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.kubeVersion, "kube-version", "", "the cluster's Kubernetes version (default: the one Moor was built for)")
	flags.StringSliceVar(&o.ignore, "ignore", nil, "rules to leave out")
	flags.StringArrayVar(&o.exclude, "exclude", nil, "a pattern of files or folders to leave out, from the repository's root; with no slash, at any depth")
	flags.StringVar(&o.failOn, "fail-on", string(lint.Warning), "the least severity that fails: note, warning, error or never")
	flags.StringArrayVarP(&o.values, "values", "f", nil, "a Helm value file for each chart, found from the current folder or else from the chart's; later ones win")
	flags.StringVar(&o.buildOptions, "kustomize-build-options", "--enable-helm --load-restrictor LoadRestrictionsNone", "flags of kustomize build, as in kustomize.buildOptions of argocd-cm")
	flags.StringVarP(&o.output, "output", "o", "text", "text, json or sarif")
	return cmd
}

var lintFormats = map[string]func(lint.Report, io.Writer) error{
	"text": lint.Report.WriteText, "json": lint.Report.WriteJSON, "sarif": lint.Report.WriteSARIF,
}

func runLint(ctx context.Context, o lintOptions, streams Streams) error {
	in, err := o.input()
	if err != nil {
		return err
	}
	roots, err := byRoot(o.paths)
	if err != nil {
		return err
	}
	if len(roots) > 1 && o.output != "text" {
		return fmt.Errorf("-o %s names files from one root; give paths of one repository, or of the current folder", o.output)
	}
	var renderer render.Renderer
	defer renderer.Close()
	all := lint.Report{Findings: []lint.Finding{}}
	for _, root := range slices.Sorted(maps.Keys(roots)) {
		in.Paths = roots[root]
		report, err := lintRoot(ctx, o, &renderer, root, in)
		if err != nil {
			return err
		}
		for _, f := range report.Findings {
			if o.output == "text" {
				f.File = fromHere(filepath.Join(root, f.File))
			}
			all.Findings = append(all.Findings, f)
		}
		all.Objects += report.Objects
	}
	if err := lintFormats[o.output](all, streams.Out); err != nil {
		return err
	}
	if o.failOn != "never" && slices.ContainsFunc(all.Findings, func(f lint.Finding) bool { return f.Severity.AtLeast(lint.Severity(o.failOn)) }) {
		return errDifferences
	}
	return nil
}

// input checks the flags, and returns what they say for any repository.
func (o lintOptions) input() (lint.Input, error) {
	in := lint.Input{Exclude: o.exclude, Minor: lint.NewestMinor, OwnValues: len(o.values) > 0, Scheme: runtime.NewScheme()}
	if lintFormats[o.output] == nil {
		return in, fmt.Errorf("--output must be text, json or sarif, not %q", o.output)
	}
	if o.failOn != "never" && !slices.Contains(lint.Severities, lint.Severity(o.failOn)) {
		return in, fmt.Errorf("--fail-on must be note, warning, error or never, not %q", o.failOn)
	}
	in.Ignore = strings.Fields(strings.Join(o.ignore, " "))
	if err := lint.CheckRuleIDs(in.Ignore); err != nil {
		return in, fmt.Errorf("--ignore: %w", err)
	}
	for _, pattern := range o.exclude {
		if !doublestar.ValidatePattern(pattern) || pattern == "" {
			return in, fmt.Errorf("--exclude: %q is not a valid pattern", pattern)
		}
	}
	if o.kubeVersion != "" {
		parsed, err := version.ParseGeneric(o.kubeVersion)
		if err != nil || parsed.Major() != 1 {
			return in, fmt.Errorf("--kube-version: %q is not a Kubernetes version, such as 1.34.0", o.kubeVersion)
		}
		in.Minor = int(parsed.Minor())
	}
	return in, errors.Join(scheme.AddToScheme(in.Scheme), apiextensionsv1.AddToScheme(in.Scheme), apiextensionsv1beta1.AddToScheme(in.Scheme))
}

// byRoot sorts paths by the folder that stands for their repository, and makes them relative to it.
func byRoot(paths []string) (map[string][]string, error) {
	roots := map[string][]string{}
	for _, typed := range paths {
		name, err := realPath(typed)
		if err != nil {
			return nil, err
		}
		dir := name
		if info, err := os.Stat(name); err == nil && !info.IsDir() {
			dir = filepath.Dir(name)
		}
		root := readableRoot(dir)
		if name, err = filepath.Rel(root, name); err != nil {
			return nil, err
		}
		roots[root] = append(roots[root], filepath.ToSlash(name))
	}
	return roots, nil
}

// fromHere names a file as an editor started in the current folder would find it.
func fromHere(name string) string {
	if current, err := realPath("."); err == nil {
		if near, err := filepath.Rel(current, name); err == nil && len(near) < len(name) {
			return near
		}
	}
	return name
}

func lintRoot(ctx context.Context, o lintOptions, renderer *render.Renderer, root string, in lint.Input) (lint.Report, error) {
	var repository localSource
	defer repository.close()
	content, err := repository.content(root)
	if err != nil {
		return lint.Report{}, err
	}
	offline := offlineRenderer{options: o, renderer: renderer, root: root, content: content}
	in.Tree, in.Render = content.Tree, func(jobs []lint.Job) ([]lint.Outcome, error) { return offline.renderAll(ctx, jobs) }
	return lint.Run(in)
}
