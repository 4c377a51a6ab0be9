// Package stdlib holds the prelude. The folders below it hold the pure functions that a policy calls.
package stdlib

import _ "embed"

// Prelude is the part of the library that is written in BDSL.
//
//go:embed prelude.bdsl
var Prelude []byte
