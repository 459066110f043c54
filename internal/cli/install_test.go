package cli

import (
	"strings"
	"testing"
)

func TestInstallPrintsTheCRDs(t *testing.T) {
	var out, stderr strings.Builder
	if code := Main([]string{"install", "--crds-only", "--print"}, Streams{Out: &out, Err: &stderr}); code != 0 {
		t.Fatalf("exit %d: %s", code, &stderr)
	}
	if got := strings.Count(out.String(), "\nkind: CustomResourceDefinition\n"); got != 5 {
		t.Errorf("printed %d CRDs, want 5", got)
	}
}

func TestInstallSaysWhatItSupports(t *testing.T) {
	for _, args := range [][]string{{"install"}, {"install", "--print"}, {"install", "--crds-only"}} {
		var out, stderr strings.Builder
		code := Main(args, Streams{Out: &out, Err: &stderr})
		if code != 1 || out.Len() > 0 || !strings.Contains(stderr.String(), "--crds-only --print") {
			t.Errorf("%v: exit %d, %d bytes of output, error %q", args, code, out.Len(), &stderr)
		}
	}
}
