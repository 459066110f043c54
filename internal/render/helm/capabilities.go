package helm

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"helm.sh/helm/v4/pkg/chart/common"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/moorcd/moor/internal/render/tool"
	"github.com/moorcd/moor/internal/render/wire"
)

// clusterView asks the parent about the cluster only when a template does, so
// that a new CRD or an upgrade re-renders only the charts that it can affect.
// That matters beyond speed: each render of some charts makes new passwords.
type clusterView struct {
	*release
	// listsAPIs says that the chart may use .APIVersions for more than its Has method.
	listsAPIs bool
}

// listsAPIs reports whether text mentions .APIVersions other than to call Has.
func listsAPIs(text []byte) bool {
	return bytes.Count(text, []byte(".APIVersions")) > bytes.Count(text, []byte(".APIVersions.Has"))
}

// kubeVersion drops a vendor's suffix, which version constraints would take for a pre-release.
func (v *clusterView) kubeVersion() (*common.KubeVersion, error) {
	text := v.options.KubeVersion
	if text == "" {
		text = v.job.Ask(wire.Need{Kind: wire.KubeVersion}).Text
	}
	if text == "" {
		return &common.DefaultCapabilities.Copy().KubeVersion, nil
	}
	parsed, err := version.ParseGeneric(text)
	if err != nil {
		return nil, fmt.Errorf("%q is not a Kubernetes version, such as 1.34.0", text)
	}
	return common.ParseKubeVersion(parsed.String())
}

// apiVersions returns exactly what the cluster serves. A list in the source
// stands in for that, and adds to Helm's built-in one as --api-versions does.
func (v *clusterView) apiVersions() common.VersionSet {
	if len(v.options.APIVersions) == 0 {
		if served := v.job.Ask(wire.Need{Kind: wire.APIVersions}).List; len(served) > 0 {
			return served
		}
	}
	return slices.Concat(common.DefaultVersionSet, v.options.APIVersions)
}

// capabilities is .Capabilities. It is a function because a template may pass
// it through deepCopy, which would empty a struct's private fields.
type capabilities func() *clusterView

// KubeVersion is .Capabilities.KubeVersion.
func (c capabilities) KubeVersion() (*common.KubeVersion, error) { return c().kubeVersion() }

// HelmVersion is .Capabilities.HelmVersion.
func (c capabilities) HelmVersion() any { return common.DefaultCapabilities.HelmVersion }

// APIVersions is .Capabilities.APIVersions.
func (c capabilities) APIVersions() any {
	if view := c(); view.listsAPIs || len(view.options.APIVersions) > 0 {
		return view.apiVersions()
	}
	return apiQuestions(c)
}

// whole is for a template that prints all of its context.
func (c capabilities) whole() (*common.Capabilities, error) {
	kube, err := c.KubeVersion()
	if err != nil {
		return nil, err
	}
	all := common.DefaultCapabilities.Copy()
	all.KubeVersion, all.APIVersions = *kube, c().apiVersions()
	return all, nil
}

// MarshalJSON serves toJson and toYaml.
func (c capabilities) MarshalJSON() ([]byte, error) {
	all, err := c.whole()
	if err != nil {
		return nil, err
	}
	return json.Marshal(all)
}

// MarshalYAML serves toYamlPretty.
func (c capabilities) MarshalYAML() (any, error) { return c.whole() }

func (c capabilities) String() string {
	all, _ := c.whole()
	return fmt.Sprint(all)
}

// apiQuestions is .Capabilities.APIVersions for a chart that only asks after single APIs.
type apiQuestions func() *clusterView

// Has is .Capabilities.APIVersions.Has.
func (q apiQuestions) Has(api string) bool { return HasAPI(q().job, api) }

// KubeVersion returns the cluster's version as a chart sees it.
func KubeVersion(job *tool.Job) (string, error) {
	kube, err := (&clusterView{release: &release{job: job}}).kubeVersion()
	if err != nil {
		return "", err
	}
	return kube.Version, nil
}

// HasAPI reports whether a chart would find an API in the cluster.
func HasAPI(job *tool.Job, api string) bool {
	answer := job.Ask(wire.Need{Kind: wire.HasAPI, Name: api})
	return answer.Yes || answer.Absent && common.DefaultVersionSet.Has(api)
}
