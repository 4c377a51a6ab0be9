// Package shipped embeds the policy that bdsl ships with, and its trained counts.
package shipped

import "embed"

// Files holds the policy's files. Its tests, in the folder below, stay out of the binary.
//
//go:embed *.bdsl *.counts.json
var Files embed.FS
