package app

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/moorcd/moor/api/argo"
)

func decode[T any](t *testing.T, text string) *T {
	t.Helper()
	value := new(T)
	if err := yaml.UnmarshalStrict([]byte("{"+text+"}"), value); err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return value
}

func application(t *testing.T, text string) *argo.Application {
	t.Helper()
	return decode[argo.Application](t, text)
}

// outcome is a result, or "error: " and the error.
func outcome(result any, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	return fmt.Sprint(result)
}

// expect wants the whole of a result, or some words of an error.
func expect(t *testing.T, what, got, want string) {
	t.Helper()
	if words, failure := strings.CutPrefix(want, "error: "); failure && strings.HasPrefix(got, "error: ") && strings.Contains(got, words) {
		return
	}
	if difference := cmp.Diff(want, got); difference != "" {
		t.Errorf("%s (-want +got):\n%s", what, difference)
	}
}
