package scenario

import _ "embed"

// Schema is the JSON Schema of a scenario file. It serves editors, and is looser
// than the parser.
//
//go:embed schema.json
var Schema []byte
