// Package deploy holds the manifests that are built into the binary.
package deploy

import "embed"

//go:generate sh ../tools/controller-gen/generate.sh

// CRDs holds crds/*.yaml: one CustomResourceDefinition in each file, generated from the types in api/.
//
//go:embed crds/*.yaml
var CRDs embed.FS
