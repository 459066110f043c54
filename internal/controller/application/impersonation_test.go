package application

import (
	"fmt"
	"strings"
	"testing"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/settings"
)

// Each entry is "server|namespace|account". The app lives in argocd, and deploys to https://far.
func TestAccountFor(t *testing.T) {
	for name, c := range map[string]struct{ namespace, entries, want string }{
		"the first match counts":        {"shop", "https://near|*|no https://f*|sh*|yes *|*|no", "system:serviceaccount:shop:yes"},
		"an account from elsewhere":     {"shop", "https://far/|shop|ops:deployer", "system:serviceaccount:ops:deployer"},
		"no destination namespace":      {"", "*||deployer", "system:serviceaccount:argocd:deployer"},
		"an empty pattern is not a *":   {"shop", "*||deployer", "no matching service account"},
		"no entries":                    {"shop", "", "no matching service account"},
		"an empty account":              {"shop", "*|*|", "is no service account"},
		"a pattern for an account":      {"shop", "*|*|deploy*", "is no service account"},
		"too many parts":                {"shop", "*|*|a:b:c", "is no service account"},
		"a namespace that names others": {"kube-system:admin", "*|*|deployer", "is no service account"},
		"a bad pattern is not skipped":  {"shop", "*|[|weak *|*|strong", "[0] has a pattern that cannot be read"},
	} {
		app, project := &argo.Application{}, &argo.AppProject{}
		app.Namespace, app.Spec.Destination.Namespace = "argocd", c.namespace
		for entry := range strings.FieldsSeq(c.entries) {
			parts := strings.Split(entry, "|")
			project.Spec.DestinationServiceAccounts = append(project.Spec.DestinationServiceAccounts,
				argo.ApplicationDestinationServiceAccount{Server: parts[0], Namespace: parts[1], DefaultServiceAccount: parts[2]})
		}
		account, err := accountFor(app, project, "https://far", &settings.Settings{Impersonation: true})
		if account != c.want && !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s: got %q and %v, want %s", name, account, err, c.want)
		}
	}
}
