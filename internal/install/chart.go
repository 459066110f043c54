package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"

	"github.com/moorcd/moor/deploy"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/render/helm"
	"github.com/moorcd/moor/internal/settings"
	"github.com/moorcd/moor/internal/version"
)

// DefaultRelease is the name of a release that is given none. It is also the chart's, and that of Moor's container.
const DefaultRelease = "moor"

// rendering is what the chart is rendered for.
type rendering struct {
	common.ReleaseOptions
	capabilities *common.Capabilities
	// lookup is Helm's function of that name. Without it, nothing is found.
	lookup func(apiVersion, kind, namespace, name string) (map[string]any, error)
}

// rendered is the chart's output. It has no CRD: package crd decides about those.
type rendered struct {
	chart *chart.Chart
	// objects are in Helm's order of installation, and text is the same as Helm records it.
	objects     []*manifest.Object
	text, notes string
}

func loadChart() (*chart.Chart, error) {
	var files []*archive.BufferedFile
	err := fs.WalkDir(deploy.Chart, ".", func(name string, entry fs.DirEntry, err error) error {
		if name == "definitions" {
			// The CRDs are not rendered, and would be most of each record.
			return fs.SkipDir
		} else if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(deploy.Chart, name)
		files = append(files, &archive.BufferedFile{Name: name, Data: data})
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("read the built-in chart: %w", err)
	}
	loaded, err := loader.LoadFiles(files)
	if err != nil {
		return nil, fmt.Errorf("load the built-in chart: %w", err)
	}
	loaded.Metadata.AppVersion = version.Moor()
	return loaded, nil
}

// templatePlace is where Helm says that a template has called fail.
var templatePlace = regexp.MustCompile(`^execution error at \([^)]*\): `)

func (r rendering) render(ctx context.Context, values Values) (*rendered, error) {
	c, err := loadChart()
	if err != nil {
		return nil, err
	}
	if have := r.capabilities.KubeVersion; r.lookup != nil && !chartutil.IsCompatibleRange(c.Metadata.KubeVersion, have.String()) {
		return nil, fmt.Errorf("the chart needs Kubernetes %s, and the cluster has %s", c.Metadata.KubeVersion, have.Version)
	}
	top, err := commonutil.ToRenderValuesWithSchemaValidation(c, values.clone(), r.ReleaseOptions, r.capabilities, true)
	if err != nil {
		return nil, errors.New("the values cannot be laid over the chart's: one is of another type")
	}
	merged, _ := top["Values"].(common.Values)
	if err := helm.Validate(chartutil.SchemafileName, c.Schema, merged, jsonschema.SchemeURLLoader{}); err != nil {
		return nil, err
	}
	manifest.SetField(merged, false, "crds", "install")
	var e engine.Engine
	if r.lookup != nil {
		e.CustomTemplateFuncs = map[string]any{"lookup": r.lookup}
	}
	outputs, err := e.RenderWithContext(ctx, c, top)
	if err != nil {
		return nil, errors.New(values.secrets().Text(templatePlace.ReplaceAllString(err.Error(), "")))
	}
	return collect(c, outputs)
}

func collect(c *chart.Chart, outputs map[string]string) (*rendered, error) {
	out := &rendered{chart: c, notes: outputs[path.Join(c.Name(), "templates", "NOTES.txt")]}
	maps.DeleteFunc(outputs, func(name, _ string) bool { return strings.HasSuffix(name, "NOTES.txt") })
	hooks, documents, err := releaseutil.SortManifests(outputs, nil, releaseutil.InstallOrder)
	if err != nil {
		return nil, fmt.Errorf("sort the chart's output: %w", err)
	} else if len(hooks) > 0 {
		return nil, fmt.Errorf("%s makes a hook, which only Helm can run", hooks[0].Path)
	}
	for _, document := range documents {
		out.text += fmt.Sprintf("---\n# Source: %s\n%s\n", document.Name, document.Content)
	}
	if out.objects, err = manifest.Decode("the chart's output", []byte(out.text)); err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(out.objects, func(o *manifest.Object) bool {
		return o.GroupKind() == manifest.ConfigMapKind && o.Name == settings.MoorConfigMap
	}); i >= 0 {
		// Moor does not start with a bad setting.
		if _, err := settings.Parse(nil, nil, textsIn(out.objects[i].Body(), "data")); err != nil {
			return nil, fmt.Errorf("the value settings: %w", err)
		}
	}
	return out, nil
}

func textsIn(body map[string]any, path ...string) map[string]string {
	texts := map[string]string{}
	fields, _ := manifest.Field(body, path...).(map[string]any)
	for name, value := range fields {
		texts[name], _ = value.(string)
	}
	return texts
}

// Print returns the chart's objects as helm template does. It asks no cluster, and so leaves out the CRDs: nobody knows whose are there.
func Print(ctx context.Context, namespace, release string, values Values) (string, error) {
	options := common.ReleaseOptions{Name: cmp.Or(release, DefaultRelease), Namespace: namespace, Revision: 1, IsInstall: true}
	out, err := rendering{ReleaseOptions: options, capabilities: common.DefaultCapabilities}.render(ctx, values)
	if err != nil {
		return "", err
	}
	return out.text, nil
}
