// Package sdk holds the module that TypeScript programs import as "moor".
package sdk

import _ "embed"

// Declarations is moor.d.ts, which declares the module for editors and tsc. It only has to be among a project's files.
//
//go:embed moor.d.ts
var Declarations string
