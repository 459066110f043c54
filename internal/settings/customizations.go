package settings

import "github.com/moorcd/moor/api/argo"

// Customizations are what argocd-cm says about single kinds.
type Customizations struct {
	ignoreDifferences []argo.ResourceIgnoreDifferences
}

func readCustomizations(r *reader) Customizations {
	return Customizations{ignoreDifferences: readIgnoreDifferences(r)}
}
