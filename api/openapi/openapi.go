// Package openapi holds the description of Moor's REST API.
package openapi

import _ "embed" // for Document

//go:generate go run ../../internal/rpc/openapi ../.. openapi.json

// Document is in OpenAPI 3.0, as JSON.
//
//go:embed openapi.json
var Document []byte
