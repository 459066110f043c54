package resources

import (
	"regexp"
	"slices"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
)

const (
	attachedPlan = "Argo CD syncs this app. These are the steps that Moor would take, and neither Moor's policies nor this digest bind Argo CD"
	unconfirmed  = "no dry run has confirmed this, since the agent may only read"
)

// lacksRight matches a refusal by Kubernetes' RBAC, which says nothing of the object.
var lacksRight = regexp.MustCompile(`is forbidden: User "[^"]*" cannot \w+ resource`)

// excuse takes back a refusal that comes only of running beside Argo CD with the right to read. The item's changes are then a guess.
func (v *view) excuse(item *plan.Item) {
	if refusal := item.Verdict.Refusal; v.attached && refusal != nil && lacksRight.MatchString(refusal.Message) {
		item.Verdict.Refusal, v.guessed[item.Key] = nil, true
	}
}

// doubt says what a guess is worth. Argo CD, which may ask the API server, has the better view.
func (v *view) doubt(key manifest.Key) string {
	if slices.ContainsFunc(v.app.Status.Resources, func(r argo.ResourceStatus) bool {
		return r.Status == argo.SyncStatusCodeSynced && key == manifest.KeyOfResource(&r)
	}) {
		return unconfirmed + "; Argo CD last found it Synced"
	}
	return unconfirmed
}
