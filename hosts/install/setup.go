package install

import (
	"encoding/json"
	"fmt"

	"github.com/bdsl-lang/bdsl/hosts/settings"
	"github.com/bdsl-lang/bdsl/internal/dirs"
)

// A Setup is what an installed adapter is tied to. The paths are absolute, and are written into the
// adapter, so that neither a host's environment nor a project's settings can point it elsewhere.
// Only a [Setup.Shared] one does without.
type Setup struct{ Binary, Policy, State string }

// onPath is how a project names the binary, which is somewhere else on every machine.
const onPath = "bdsl"

// sharedIn returns as much of a user's setup as a scope's settings may hold.
func (s Setup) sharedIn(scope Scope) Setup {
	switch scope {
	case Project:
		return Setup{Binary: onPath}
	case Managed:
		return Setup{Binary: s.Binary}
	}
	return s
}

// Shared reports whether the setup is for several users, and so names no folders.
func (s Setup) Shared() bool { return s.Policy == "" }

// FailsClosed reports whether a host is to refuse calls when the hook cannot even run.
// That is the managed layer's choice or, but for a machine, the user's. Nobody makes it for a project.
func (s Setup) FailsClosed(host string) bool {
	if s.Binary == onPath {
		return false
	} else if managed, _ := settings.Read(dirs.Managed(), host); managed.FailClosed || s.Shared() {
		return managed.FailClosed
	}
	own, _ := settings.Read(s.Policy, host)
	return own.FailClosed && !own.Shadow
}

// HookArgs returns the binary's arguments for a host's hook.
func (s Setup) HookArgs(host string) []string {
	if s.Shared() {
		return []string{"hook", host}
	}
	return []string{"hook", host, "--policy", s.Policy, "--state", s.State}
}

func (s Setup) module() []byte {
	text := []byte("// " + Signature + "\n")
	for _, export := range [][2]string{{"binary", s.Binary}, {"policy", s.Policy}, {"state", s.State}} {
		literal, _ := json.Marshal(export[1])
		text = fmt.Appendf(text, "export const %s = %s;\n", export[0], literal)
	}
	return text
}
