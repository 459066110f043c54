package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestPolicyExamplePassesItsTests(t *testing.T) {
	var out strings.Builder
	const folder = "../../examples/policies"
	code := Main([]string{"policy", "test", folder, folder + "/production.rego"}, Streams{Out: &out, Err: &out})
	if code != 0 || out.String() != "5 passed, 0 failed, 0 skipped\n" {
		t.Errorf("exit %d: %s", code, &out)
	}
}

func TestPolicyTestFails(t *testing.T) {
	for source, want := range map[string]string{
		"test_a if true\ntodo_test_b if false\ntest_c if {\n print(`x is`, 1)\n 1 == 2\n}": "SKIP main.todo_test_b (DIR/p.rego:3)\nFAIL main.test_c (DIR/p.rego:4)\n" +
			"  DIR/p.rego:5: x is 1\n  DIR/p.rego:6: false or undefined: 1 == 2\n1 passed, 1 failed, 1 skipped\nmoor: 1 of 2 tests failed",
		"deny if input.kind":                 "found no test",
		"todo_test_a if true":                "found no test",
		"test_a if http.send({})":            "DIR/p.rego:2: the built-in http.send is not allowed",
		"deny if input.step\ntest_a if true": "DIR/p.rego:2: there is no input.step",
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "p.rego"), []byte("package main\n"+source), 0o600); err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		code := Main([]string{"policy", "test", dir}, Streams{Out: &out, Err: &out})
		if got := strings.ReplaceAll(out.String(), dir, "DIR"); code != 1 || !strings.Contains(got, want) {
			t.Errorf("exit %d, output %q; want %q", code, got, want)
		}
	}
}
