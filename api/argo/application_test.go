package argo

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestAllSources(t *testing.T) {
	a, b := ApplicationSource{Path: "a"}, ApplicationSource{Path: "b"}
	for name, c := range map[string]struct {
		spec     ApplicationSpec
		want     ApplicationSources
		multiple bool
	}{
		"none":          {ApplicationSpec{}, nil, false},
		"source":        {ApplicationSpec{Source: &a}, ApplicationSources{a}, false},
		"empty sources": {ApplicationSpec{Source: &a, Sources: ApplicationSources{}}, ApplicationSources{a}, false},
		"sources win":   {ApplicationSpec{Source: &a, Sources: ApplicationSources{b}}, ApplicationSources{b}, true},
	} {
		if diff := cmp.Diff(c.want, c.spec.AllSources()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
		if got := c.spec.HasMultipleSources(); got != c.multiple {
			t.Errorf("%s: HasMultipleSources() = %t", name, got)
		}
	}
}
