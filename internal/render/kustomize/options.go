package kustomize

import (
	"fmt"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/moorcd/moor/internal/render/tool"
	"github.com/moorcd/moor/internal/render/wire"
)

// options are the flags of kustomize build.
type options struct {
	*krusty.Options
	// helm stands apart from Kustomize's own settings, in which Helm stays off so that it never runs the program.
	helm types.HelmConfig
}

func defaultOptions() options {
	o := options{Options: krusty.MakeDefaultOptions()}
	o.Reorder = krusty.ReorderOptionUnspecified
	return o
}

func buildOptions(job *tool.Job) (options, error) {
	o := defaultOptions()
	words := strings.Fields(job.Ask(wire.Need{Kind: wire.KustomizeOptions}).Text)
	for i, word := range words {
		flag, value, hasValue := strings.Cut(word, "=")
		if !strings.HasPrefix(flag, "-") {
			continue
		}
		if !hasValue && i+1 < len(words) && !strings.HasPrefix(words[i+1], "-") {
			value = words[i+1]
		}
		want, known := o.set(strings.ReplaceAll(flag, "_", "-"), value)
		if want != "" {
			return o, fmt.Errorf("kustomize.buildOptions: %s must be %s", flag, want)
		} else if !known {
			job.Ignore("kustomize.buildOptions " + flag)
		}
	}
	return o, nil
}

// set applies one flag. If its value is wrong, it returns what that must be.
func (o *options) set(flag, value string) (want string, known bool) {
	switch flag {
	case "--load-restrictor":
		switch value {
		case types.LoadRestrictionsNone.String(), "none":
			o.LoadRestrictions = types.LoadRestrictionsNone
		case types.LoadRestrictionsRootOnly.String(), "rootOnly":
			o.LoadRestrictions = types.LoadRestrictionsRootOnly
		default:
			want = fmt.Sprintf("%s or %s", types.LoadRestrictionsRootOnly, types.LoadRestrictionsNone)
		}
	case "--reorder":
		if o.Reorder = krusty.ReorderOption(value); o.Reorder != krusty.ReorderOptionLegacy && o.Reorder != krusty.ReorderOptionNone {
			want = "legacy or none"
		}
	case "--enable-helm":
		enabled, err := strconv.ParseBool(value)
		if o.helm.Enabled = enabled || value == ""; err != nil && value != "" {
			want = "true or false"
		}
	case "--helm-kube-version":
		o.helm.KubeVersion = value
	case "--helm-api-versions":
		o.helm.ApiVersions = append(o.helm.ApiVersions, strings.Split(value, ",")...)
	case "--helm-debug":
	default:
		return "", false
	}
	return want, true
}
