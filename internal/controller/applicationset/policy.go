package applicationset

import (
	"cmp"

	"github.com/moorcd/moor/api/argo"
)

// policy says what a set may do to its apps beside creating them.
type policy struct{ update, delete bool }

// policyOf returns a set's own policy where the controller-wide one lets it choose.
func policyOf(set *argo.ApplicationSet, general argo.ApplicationsSyncPolicy, override bool) policy {
	name := cmp.Or(general, argo.ApplicationsSyncPolicySync)
	if own := set.Spec.SyncPolicy; own != nil && own.ApplicationsSync != nil && override {
		name = *own.ApplicationsSync
	}
	all := name == argo.ApplicationsSyncPolicySync
	return policy{update: all || name == argo.ApplicationsSyncPolicyCreateUpdate, delete: all || name == argo.ApplicationsSyncPolicyCreateDelete}
}
