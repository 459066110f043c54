package projects

import (
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/moorcd/moor/api/argo"
)

func TestValidate(t *testing.T) {
	const window = "kind: deny, schedule: '0 22 * * *', duration: 1h"
	for spec, want := range map[string]string{
		"roles: [{name: ci, policies: ['p ,proj:shop:ci,logs , get,shop/*,allow ']}], sourceRepos: ['*', '!https://a/*']": "<nil>",
		"sourceRepos: ['!*']":                                                   "spec.sourceRepos[0]: !*",
		"sourceRepos: [a, b, a]":                                                "spec.sourceRepos[2]: it already exists, as entry 0",
		"destinations: [{server: '*', namespace: '!kube-['}]":                   "spec.destinations[0]: a pattern cannot be read",
		"roles: [{name: ci}, {name: ci}]":                                       "spec.roles[1]: it already exists",
		"syncWindows: [null]":                                                   "empty",
		"syncWindows: [{" + window + "}]":                                       "concerns no app",
		"syncWindows: [{" + window + ", clusters: [a], timeZone: Mars}]":        "timeZone",
		"destinationServiceAccounts: [{server: a, defaultServiceAccount: '*'}]": "defaultServiceAccount",
		"syncWindows: [{" + window + ", clusters: [a]}, {" + window + ", clusters: [a], timeZone: UTC, manualSync: true}]": "already exists",
	} {
		var project argo.AppProject
		if err := yaml.Unmarshal([]byte("{metadata: {name: shop}, spec: {"+spec+"}}"), &project); err != nil {
			t.Fatal(err)
		}
		normalize(&project)
		if got := fmt.Sprint(validate(&project)); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", spec, got, want)
		}
	}
}
