package diff_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/moorcd/moor/internal/diff"
)

func TestSteady(t *testing.T) {
	render := func(random string) map[string]any {
		return map[string]any{
			"same": "x", "password": random, "key-" + random: "x", "args": []any{"-v", random},
			"file": "port=1\ntoken=" + random + "\n-----BEGIN X-----\nsame by chance\n" + random + "\n-----END X-----\nend\n",
		}
	}
	body := render("a")
	diff.Steady(body, diff.Variations(body, render("b")))
	want := map[string]any{"same": "x", "args": []any{"-v", []any{""}}, "file": []any{"port=1\nend\n"}}
	if d := cmp.Diff(want, body); d != "" {
		t.Errorf("(-want +got):\n%s", d)
	}
}
