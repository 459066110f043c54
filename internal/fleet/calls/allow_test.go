package calls

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/fleet/wire"
	"github.com/moorcd/moor/internal/service/api"
	"github.com/moorcd/moor/internal/settings"
)

func TestTheAllowListBoundsCallsAndGrants(t *testing.T) {
	for _, c := range []struct {
		key, value string
		uid        types.UID
		want       string
	}{
		{"actions", "*", "u", "looks renders logs edits get sync override"},
		{"actions", "view", "u", "looks renders get"},
		{"actions", "logs, edit, sync", "u", "logs edits get sync override"},
		{"repositories", "https://git.example.com/**", "u", "looks renders logs edits get sync"},
		{"localApps", "status", "", "get"},
		{"localApps", "view", "", "looks renders logs get"},
		{"localApps", "commands", "", "looks renders logs get sync"},
	} {
		parsed, err := settings.Parse(nil, nil, map[string]string{"agent.allow." + c.key: c.value})
		if err != nil {
			t.Fatal(err)
		}
		call := &wire.Call{UID: c.uid}
		for _, action := range []string{access.Get, access.Sync, access.Override} {
			call.Pass.Grants = append(call.Pass.Grants, api.Grant{Resource: access.Applications, Action: action})
		}
		var got []string
		for i, name := range []string{"looks", "renders", "logs", "edits"} {
			if allows(parsed.Agent, call, looks+kind(i)) == nil {
				got = append(got, name)
			}
		}
		grants, withheld := bound(parsed.Agent, call)
		for _, grant := range grants {
			got = append(got, grant.Action)
		}
		if strings.Join(got, " ") != c.want || (withheld == nil) != (len(grants) == 3) {
			t.Errorf("%s: %s: got %v (%v), want %s", c.key, c.value, got, withheld, c.want)
		}
	}
}
