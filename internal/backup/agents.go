package backup

import (
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/manifest"
)

// onlyShows reports whether an object is the read-only copy of an app of an agent's cluster, which the hub makes again by itself.
func onlyShows(k *kind, u *unstructured.Unstructured) bool {
	agent, _ := moor.LocalApp(u)
	return k == apps && agent != ""
}

// agent leaves an Agent its key or its revocation. A token may have been spent since, and the rest the agent says again.
func (d drafter) agent(agent map[string]any) (notes []string) {
	status := map[string]any{}
	switch key, since := manifest.Field(agent, "status", "key"), manifest.TextAt(agent, "status", "since"); {
	case manifest.TextAt(agent, "status", "state") == string(moor.AgentRevoked):
		status["state"] = string(moor.AgentRevoked)
		if since != "" {
			status["since"] = since
		}
	case key != nil:
		if since == "" || manifest.TextAt(agent, "status", "state") == string(moor.AgentConnected) {
			since = d.from.Taken.UTC().Format(time.RFC3339)
		}
		status["state"], status["since"], status["key"] = string(moor.AgentDisconnected), since, key
		notes = append(notes, "may connect again; if it has been revoked or removed since, revoke it")
	}
	if manifest.Field(agent, "status", "enrolment") != nil {
		notes = append(notes, "had a token; that does not come back")
	}
	if delete(agent, "status"); len(status) > 0 {
		agent["status"] = status
	}
	return notes
}

// decided reports whether the cluster has its own word on whether an Agent may connect, which is later than a backup's.
func decided(agent map[string]any) bool {
	return manifest.TextAt(agent, "status", "state") == string(moor.AgentRevoked) ||
		manifest.Field(agent, "status", "key") != nil || manifest.Field(agent, "status", "enrolment") != nil
}
