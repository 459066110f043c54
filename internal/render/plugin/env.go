package plugin

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/moorcd/moor/api/argo"
)

// Env returns a plugin's variables as NAME=VALUE, in a fixed order. build holds
// ARGOCD_APP_*, KUBE_VERSION and KUBE_API_VERSIONS; KUBE_VERSION is cut down to
// its numbers. spec is nil for a source with no plugin block.
//
// What the app sets gets a prefix, so that it cannot set PATH or LD_PRELOAD.
// Build variables are expanded in the values of env, and not in parameters.
func Env(spec *argo.ApplicationSourcePlugin, build map[string]string) ([]string, error) {
	build = maps.Clone(build)
	if parsed, err := version.ParseGeneric(build["KUBE_VERSION"]); err == nil {
		build["KUBE_VERSION"] = parsed.String()
	}
	var env []string
	for _, name := range slices.Sorted(maps.Keys(build)) {
		env = append(env, name+"="+build[name])
	}
	if spec == nil {
		return env, nil
	}
	for i, entry := range spec.Env {
		if entry == nil {
			continue
		}
		if entry.Name == "" || strings.Contains(entry.Name, "=") {
			return nil, fmt.Errorf("plugin.env[%d]: the name is empty or has an equals sign", i)
		}
		env = append(env, "ARGOCD_ENV_"+entry.Name+"="+expand(entry.Value, build))
	}
	parameters, err := parameterEnv(spec.Parameters)
	if err != nil {
		return nil, err
	}
	env = append(env, parameters...)
	for _, variable := range env {
		if strings.Contains(variable, "\x00") {
			name, _, _ := strings.Cut(variable, "=")
			return nil, fmt.Errorf("plugin: %q has a NUL character, which no environment variable can hold", name)
		}
	}
	return env, nil
}

func expand(text string, build map[string]string) string {
	return os.Expand(text, func(name string) string {
		if name == "$" {
			return "$"
		}
		return build[name]
	})
}

// parameterEnv gives the parameters once as JSON, which is null if there are none, and once a value at a time.
func parameterEnv(parameters argo.ApplicationSourcePluginParameters) ([]string, error) {
	var env []string
	var all []map[string]any
	for _, p := range parameters {
		name, fields := "PARAM_"+variableName(p.Name), map[string]any{"name": p.Name}
		if p.String_ != nil {
			fields["string"] = *p.String_
			env = append(env, name+"="+*p.String_)
		}
		if p.OptionalMap != nil {
			entries := map[string]string{}
			for _, key := range slices.Sorted(maps.Keys(p.Map)) {
				entries[key] = p.Map[key]
				env = append(env, name+"_"+variableName(key)+"="+p.Map[key])
			}
			fields["map"] = entries
		}
		if p.OptionalArray != nil {
			fields["array"] = append([]string{}, p.Array...)
			for i, item := range p.Array {
				env = append(env, fmt.Sprintf("%s_%d=%s", name, i, item))
			}
		}
		all = append(all, fields)
	}
	encoded, err := json.Marshal(all)
	return append([]string{"ARGOCD_APP_PARAMETERS=" + string(encoded)}, env...), err
}

func variableName(name string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, strings.ToUpper(name))
}

// isPluginVariable reports whether Env could have made NAME=VALUE.
func isPluginVariable(variable string) bool {
	return slices.ContainsFunc([]string{"ARGOCD_APP_", "ARGOCD_ENV_", "PARAM_", "KUBE_VERSION=", "KUBE_API_VERSIONS="},
		func(prefix string) bool { return strings.HasPrefix(variable, prefix) })
}
