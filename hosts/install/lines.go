package install

import (
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"

	"github.com/bdsl-lang/bdsl/internal/jsonedit"
)

// HookLine returns a host's hook as a line for sh.
func (s Setup) HookLine(host string) string {
	if s.Binary != onPath {
		s.Binary = shellWord(s.Binary)
	}
	if !s.Shared() {
		s.Policy, s.State = shellWord(s.Policy), shellWord(s.State)
	}
	return s.Binary + " " + strings.Join(s.HookArgs(host), " ")
}

// IsHookLine reports whether a line has just the form that [Setup.HookLine] gives, for any setup that is shared or is not.
func IsHookLine(line, host string, shared bool) bool {
	form := `^PATH hook HOST --policy PATH --state PATH$`
	if shared {
		form = `^(?:PATH|` + onPath + `) hook HOST$`
	}
	return regexp.MustCompile(strings.NewReplacer("PATH", quotedPath, "HOST", host).Replace(form)).MatchString(line)
}

// quotedPath matches what [shellWord] makes of an absolute path.
const quotedPath = `'(?:\w:)?/(?:[^']|'\\'')*'`

// shellWord quotes a path for sh.
func shellWord(path string) string {
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}

// callOperator makes PowerShell run a quoted path.
const callOperator = "& "

// ShellLine is [Setup.HookLine] for a host that runs hooks in sh or, on Windows, in PowerShell.
func (s Setup) ShellLine(host string) string {
	if runtime.GOOS != "windows" {
		return s.HookLine(host)
	}
	s = Setup{filepath.ToSlash(s.Binary), filepath.ToSlash(s.Policy), filepath.ToSlash(s.State)}
	return callOperator + strings.ReplaceAll(s.HookLine(host), `'\''`, "''")
}

// WroteShellLine returns a [Hooks.Wrote] for handlers that have these keys, and whose command is a [Setup.ShellLine].
func WroteShellLine(host string, shared bool, keys ...string) func(*jsonedit.Value) bool {
	return func(handler *jsonedit.Value) bool {
		return HasOnly(handler, keys...) && IsHookLine(forSh(handler.At("command").Text()), host, shared)
	}
}

// BinaryIn returns the path that a [Setup.ShellLine] runs, or "" if it leaves that to the PATH.
func BinaryIn(line string) string {
	word := leadingPath().FindString(forSh(line))
	return strings.ReplaceAll(strings.TrimPrefix(strings.TrimSuffix(word, "'"), "'"), `'\''`, "'")
}

var leadingPath = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("^" + quotedPath) })

// forSh respells a [Setup.ShellLine] that is for PowerShell.
func forSh(line string) string {
	if line, windows := strings.CutPrefix(line, callOperator); windows {
		return strings.ReplaceAll(line, "''", `'\''`)
	}
	return line
}
