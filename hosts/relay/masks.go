package relay

import "github.com/bdsl-lang/bdsl/internal/wire"

// masks says which results each host lets its adapter replace. A policy may let the agent read secrets on the strength of it.
var masks = map[string]string{
	"claude-code": wire.MasksSuccesses, // the mod masks failures too, but may be switched off at any time
	"pi":          wire.MasksAll,
	"openclaw":    wire.MasksAll,
	"codex":       wire.MasksNone, // no hook sees what a command prints while it is still running
	"gemini":      wire.MasksAll,
	"cursor":      wire.MasksNone,
	"copilot":     wire.MasksNone, // it reads a command that ends in the background past the hooks
	"opencode":    wire.MasksAll,
	"mcp":         wire.MasksAll,
}

// Masks returns which of a host's results can be replaced, or "" if the host is not known.
func Masks(host string) string { return masks[host] }
