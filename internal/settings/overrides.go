package settings

import (
	"slices"
	"strings"

	"github.com/moorcd/moor/internal/rpc"
)

// Overrides returns the customizations in the data of argocd-cm as Argo CD's client wants them, since it compares
// objects itself. Values that are not valid are left out; Parse reports them.
func Overrides(argocdCM map[string]string) map[string]*rpc.ResourceOverride {
	const everyKind = "*/*"
	r, texts := newReader(ArgoCDConfigMap, argocdCM), customizationTexts{}
	texts.readSingleKey(r)
	texts.readSplitKeys(r)
	overrides := map[string]*rpc.ResourceOverride{everyKind: {}}
	for kinds, of := range texts {
		o := &rpc.ResourceOverride{HealthLua: of["health"].text, Actions: of["actions"].text}
		o.UseOpenLibs, _ = boolean(strings.TrimSpace(of["useOpenLibs"].text))
		o.KnownTypeFields, _ = fromYAML[[]rpc.KnownTypeField](of["knownTypeFields"].text)
		if ignored, err := parseIgnoredFields(of["ignoreDifferences"].text); err == nil {
			o.IgnoreDifferences = rpc.IgnoredFields(ignored)
		}
		overrides[kinds] = o
	}
	// Moor never compares a status.
	if ignored := &overrides[everyKind].IgnoreDifferences; !slices.Contains(ignored.JSONPointers, "/status") {
		ignored.JSONPointers = append(ignored.JSONPointers, "/status")
	}
	return overrides
}
