// Package schema holds the JSON Schemas of the native format and of -o json.
package schema

import _ "embed" // for the schemas

// Input is the schema of a native file.
//
//go:embed input.json
var Input []byte

// Output is the schema of -o json, and of each line of a batch.
//
//go:embed output.json
var Output []byte
