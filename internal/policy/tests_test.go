package policy

import (
	"strings"
	"testing"
)

func TestUsersTests(t *testing.T) {
	const rules = "deny contains `no team` if not input.metadata.labels.team\ndeny contains `no ticket` if not input.app.metadata.annotations.ticket"
	for source, want := range map[string]string{
		"test_object if deny == {`no team`} with input as {`kind`: `Pod`}": "",
		"test_plan if deny == {`no ticket`} with input as {`steps`: []}":   "",
		"test_old { deny[`no team`] with input as {`kind`: `Pod`} }":       "",
		"test_line if {\n x := 1\n x > 0\n x > 1\n x > 2\n}":               "b.rego:5: false or undefined: x > 1",
		"test_value := 1 == 2":         "b.rego:2: false or undefined: test_value := 1 == 2",
		"test_error if to_number(`x`)": `b.rego:2: to_number: strconv.ParseFloat: parsing "x": invalid syntax`,
		"test_cases[name] if {\n some name, n in {`a`: 1, `b`: 2}\n n > 1\n}": `b.rego:4: false or undefined: n > 1 ["a"]`,
		"test_cases[name] if some name in set()":                              "b.rego:2: the test has no cases",
	} {
		results, err := Test(t.Context(), files(rules, source))
		if err != nil || len(results) != 1 {
			t.Errorf("%s: %v, %v", source, results, err)
		} else if got := strings.Join(results[0].Failures, "\n"); got != want {
			t.Errorf("%s:\ngot %q, want %q", source, got, want)
		}
	}
}
