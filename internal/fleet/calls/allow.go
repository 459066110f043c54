package calls

import (
	"cmp"
	"errors"

	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/fleet/wire"
	"github.com/moorcd/moor/internal/service/api"
	"github.com/moorcd/moor/internal/settings"
)

var actions = map[kind]settings.HubAction{looks: settings.HubView, renders: settings.HubView, readsLogs: settings.HubLogs, edits: settings.HubEdit}

// allows says why an allow-list refuses a kind of call, or nil.
func allows(list settings.Agent, call *wire.Call, k kind) error { return may(list, call, actions[k]) }

func may(list settings.Agent, call *wire.Call, action settings.HubAction) error {
	if call.UID == "" {
		return list.MayLocal(action)
	}
	return list.May(action)
}

var errOwnFiles = errors.New("the agent lets no files but those of an allowed repository read this app's secrets")

// bound returns the grants that an allow-list leaves, and why any is withheld. Those to sync and to override let a
// render of another revision, or of uploaded files, read an app's secrets, so the hub must be able to deploy as much.
func bound(list settings.Agent, call *wire.Call) (grants []api.Grant, withheld error) {
	for _, grant := range call.Pass.Grants {
		var err error
		switch grant.Action {
		case access.Sync:
			err = may(list, call, settings.HubSync)
		case access.Override:
			if err = may(list, call, settings.HubSync); err == nil && (call.UID == "" || list.LimitsRepositories()) {
				err = errOwnFiles
			}
		}
		if withheld = cmp.Or(withheld, err); err == nil {
			grants = append(grants, grant)
		}
	}
	return grants, withheld
}
