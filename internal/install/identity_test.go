package install

import (
	"fmt"
	"strings"
	"testing"
)

func TestIdentify(t *testing.T) {
	type all = map[string]neighbour
	for name, c := range map[string]struct {
		neighbourhood
		given *string
		// want is the value, then the warnings and the error.
		want string
	}{
		"the first has none":           {want: `"" [] <nil>`},
		"a second Moor":                {neighbourhood{all: all{"prod": {moor: true}}}, nil, `"dev" [] <nil>`},
		"an Argo CD elsewhere":         {neighbourhood{all: all{"cd": {argo: true}}}, nil, `"dev" [] <nil>`},
		"others that have their own":   {neighbourhood{all: all{"prod": {moor: true, installed: "prod"}}}, nil, `"" [] <nil>`},
		"others cannot be seen":        {neighbourhood{partial: true}, nil, `"dev" [you may not look`},
		"an Argo CD's apps keep none":  {neighbourhood{all: all{"dev": {argo: true, used: true}, "cd": {argo: true}}}, nil, `"" [argocd-cm in namespace cd`},
		"or keep its id":               {neighbourhood{all: all{"dev": {argo: true, used: true, shared: "a"}, "prod": {moor: true}}}, nil, `"a" [] <nil>`},
		"a reinstallation":             {neighbourhood{all: all{"dev": {installed: "a", used: true}}}, nil, `"a" [] <nil>`},
		"a given id that is taken":     {neighbourhood{all: all{"prod": {moor: true, shared: "a"}}}, new("a"), `"" [] the Moor in namespace prod`},
		"an inherited id that is":      {neighbourhood{all: all{"dev": {used: true}, "prod": {moor: true}}}, nil, `"" [] the Moor in namespace prod`},
		"that of an uninstalled Moor":  {neighbourhood{all: all{"old": {recorded: true, installed: "a"}}}, new("a"), `"a" [a Moor that was uninstalled from namespace old`},
		"is not the default":           {neighbourhood{all: all{"old": {recorded: true}}}, nil, `"dev" [] <nil>`},
		"nor as a namespace's name":    {neighbourhood{all: all{"cd": {argo: true}, "old": {recorded: true, installed: "dev"}}}, nil, `"" [] a Moor that was uninstalled`},
		"a reinstallation with none":   {neighbourhood{all: all{"dev": {recorded: true}, "old": {recorded: true}}}, nil, `"" [a Moor that was uninstalled`},
		"labels next door":             {neighbourhood{all: all{"cd": {argo: true, byLabel: true}}}, nil, `"dev" [argocd-cm in namespace cd has application.resourceTrackingMethod`},
		"labels at home":               {neighbourhood{all: all{"dev": {argo: true, byLabel: true}, "prod": {moor: true}}}, new("a"), `"a" [argocd-cm in namespace dev has application.`},
		"labels and no neighbour":      {neighbourhood{all: all{"dev": {argo: true, byLabel: true}}}, nil, `"" [] <nil>`},
		"a change under existing apps": {neighbourhood{all: all{"dev": {used: true}}}, new("a"), `"a" [the installationID changes from "" to "a"`},
	} {
		t.Run(name, func(t *testing.T) {
			value, warnings, err := c.identify("dev", c.given)
			if got := fmt.Sprintf("%q %v %v", value, warnings, err); !strings.HasPrefix(got, c.want) {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}
