// Package sdk holds the module that TypeScript programs import as "moor".
package sdk

import _ "embed"

// Declarations is moor.d.ts, which declares the module for editors and tsc. It only has to be among a project's files.
//
//go:embed moor.d.ts
var Declarations string

// The code. It reaches Moor through the globals __host and __origin.
var (
	// Module is what programs import.
	//
	//go:embed module.ts
	Module string
	// Runtime calls a program and collects its objects.
	//
	//go:embed runtime.ts
	Runtime string
)
