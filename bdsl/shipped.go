// Package shipped embeds the policy that bdsl ships with, and its trained counts.
package shipped

import "embed"

// Files holds the policy's files. Its tests, in a folder of their own, stay out of the binary.
//
//go:embed *.bdsl *.counts.json calls decision hosts results routing rules taint words
var Files embed.FS

// Packs holds the optional packs, each in a folder below packs. None is in force until it is added.
//
//go:embed packs
var Packs embed.FS
