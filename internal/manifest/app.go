package manifest

import "github.com/moorcd/moor/api/argo"

// KeyOfResource returns the key of an object that an app's status lists.
func KeyOfResource(r *argo.ResourceStatus) Key {
	return Key{Group: r.Group, Kind: r.Kind, Namespace: r.Namespace, Name: r.Name}
}

// PinnedRevisions returns the commits that an operation syncs, or nil if it has not resolved them yet.
func PinnedRevisions(state *argo.OperationState) []string {
	switch result := state.SyncResult; {
	case result == nil:
		return nil
	case len(result.Revisions) > 0:
		return result.Revisions
	case result.Revision != "":
		return []string{result.Revision}
	}
	return nil
}

// AppendSources appends pointers to the sources in a pair of fields, such as source and sources. The first may be nil.
func AppendSources(list []*argo.ApplicationSource, one *argo.ApplicationSource, more argo.ApplicationSources) []*argo.ApplicationSource {
	if one != nil {
		list = append(list, one)
	}
	for i := range more {
		list = append(list, &more[i])
	}
	return list
}
