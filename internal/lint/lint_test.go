package lint

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
)

// check lints one plain file.
func check(t *testing.T, minor int, data []byte) Report {
	t.Helper()
	builtIn := runtime.NewScheme()
	if err := errors.Join(scheme.AddToScheme(builtIn), apiextensionsv1.AddToScheme(builtIn)); err != nil {
		t.Fatal(err)
	}
	report, err := Run(Input{
		Tree: fstest.MapFS{"a.yaml": {Data: data}}, Paths: []string{"."}, Scheme: builtIn, Minor: minor,
		Render: func([]Job) ([]Outcome, error) { return nil, nil },
	})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

var wanted = regexp.MustCompile(`# want ([\w-]+) ?(.*)`)

// Each line of these files that must have a finding ends in "# want RULE", and may go on with a part of its text.
func TestRules(t *testing.T) {
	for _, name := range []string{"protection", "secrets", "pins", "schema", "versions"} {
		data, err := os.ReadFile("testdata/" + name + ".yaml")
		if err != nil {
			t.Fatal(err)
		}
		for form, data := range map[string][]byte{"": data, ", from Windows": append([]byte("\ufeff"), bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))...)} {
			t.Run(name+form, func(t *testing.T) {
				var got, want []string
				parts := map[int]string{}
				for i, line := range strings.Split(string(data), "\n") {
					if match := wanted.FindStringSubmatch(strings.TrimSpace(line)); match != nil {
						want, parts[i+1] = append(want, fmt.Sprint(i+1, " ", match[1])), match[2]
					}
				}
				for _, f := range check(t, 34, data).Findings {
					got = append(got, fmt.Sprint(f.Line, " ", f.Rule))
					if text := f.Message + ". " + f.Fix; !strings.Contains(text, parts[f.Line]) || strings.Contains(text, "marker") || !slices.Contains(want, got[len(got)-1]) {
						t.Errorf("line %d: got %q, want it to hold %q and no secret", f.Line, text, parts[f.Line])
					}
				}
				if diff := cmp.Diff(want, got); diff != "" {
					t.Errorf("findings (-want +got):\n%s", diff)
				}
			})
		}
	}
}

func TestSecretsAreKnownByTheirShape(t *testing.T) {
	// They are put together here so that no scanner takes this file for a leak.
	fill := func(n int) string { return strings.Repeat("Q7RW2", n)[:n] }
	for what, value := range map[string]string{
		"a private key":      "-----BEGIN RSA PRIVATE" + ` KEY-----\n` + fill(64),
		"an age key":         "AGE-SECRET-KEY-1" + fill(58),
		"an AWS access key":  "AKIA" + fill(16),
		"a GitHub token":     "ghp_" + fill(36),
		"a GitLab token":     "glpat-" + fill(20),
		"a Slack token":      "xoxb-1234567890-" + fill(24),
		"a Slack webhook":    "https://hooks.slack.com/services/T01/B01/" + fill(24),
		"a Google API key":   "AIza" + fill(35),
		"a Stripe key":       "sk_live_" + fill(24),
		"a Vault token":      "hvs." + fill(24),
		"a signed token":     "eyJ" + fill(20) + ".eyJ" + fill(20) + "." + fill(43),
		"a URL with a token": "https://" + fill(40) + "@git.example.com/a.git",
	} {
		found := check(t, 34, []byte(`{apiVersion: example.com/v1, kind: A, metadata: {name: a}, spec: {note: "`+value+`"}}`)).Findings
		if want := "A a: spec.note holds " + what + " in clear text"; len(found) != 1 || found[0].Message != want {
			t.Errorf("got %+v, want %q", found, want)
		}
	}
}

func TestAnAPIVersionAges(t *testing.T) {
	for minor, want := range map[int]string{20: "", 21: "deprecated-api", 24: "deprecated-api", 25: "removed-api", 7: "schema"} {
		var got string
		for _, f := range check(t, minor, []byte("{apiVersion: batch/v1beta1, kind: CronJob, metadata: {name: a}}")).Findings {
			got += f.Rule
		}
		if got != want {
			t.Errorf("1.%d: got %q, want %q", minor, got, want)
		}
	}
}

func TestNewestMinorIsThatOfTheTypes(t *testing.T) {
	modules, err := os.ReadFile("../../go.mod")
	if want := fmt.Sprintf("k8s.io/api v0.%d.", NewestMinor); err != nil || !bytes.Contains(modules, []byte(want)) {
		t.Errorf("go.mod has no %q (%v); update NewestMinor, and add the versions whose types are gone to withoutTypes", want, err)
	}
}
