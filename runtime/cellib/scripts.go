package cellib

import (
	"io/fs"
	"slices"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/bdsl-lang/bdsl/runtime/world"
	"github.com/bdsl-lang/bdsl/stdlib/shell"
)

// commandsInput is not marked Outside: it waits only for a call that runs a file, and every rule on commands needs it.
func commandsInput() Input {
	return Input{
		Name: "world.commands", Doc: "call.typed, and the commands in the files that those run, where these are known.",
		Type: commandsType, When: WithCall, Elementwise: true, Needs: []string{"call.typed", "installed_paths"},
		Get: func(s *Scope, needs []ref.Val) ref.Val {
			if s.Client == nil && s.Event.World == nil || s.Blind || !slices.ContainsFunc(Elements(needs[0]), runsFile) {
				return needs[0]
			}
			installed, err := shell.NewGlobs(texts(needs[1]))
			if err != nil {
				return types.NewErr("installed-paths: %v", err)
			}
			return CommandList(shell.Follow(CommandsOf(needs[0]), scripts{s, installed}))
		},
	}
}

func runsFile(item ref.Val) bool {
	c, ok := item.Value().(command)
	return ok && c.RunsFile()
}

// scripts is the [shell.Disk] of an event's facts.
type scripts struct {
	*Scope
	installed *shell.Globs
}

func (s scripts) Text(file string) (string, error) {
	if s.isInstalled(file) {
		return "", fs.ErrNotExist
	}
	readable, err := seen(s.Scope, world.Key{"files", file, "is_text"}, func(v *world.View) (bool, error) { return v.IsText(file) })
	if err == nil && !readable {
		return "", fs.ErrNotExist
	}
	text, err := seen(s.Scope, world.Key{"files", file, "text"}, func(v *world.View) (string, error) { return v.Text(file) })
	if unknown(err) {
		return "", fs.ErrNotExist
	}
	return text, err
}

// isInstalled also goes by where a link leads, since the text that is read is recorded.
func (s scripts) isInstalled(file string) bool {
	matches := func(name string) bool { return s.installed.Match(shell.Abbreviate(name, s.home())) }
	return matches(file) || slices.ContainsFunc(texts(s.followed("runs "+file, Strings([]string{file}), Empty)), matches)
}

func (s scripts) Committed(file string) bool {
	committed, err := seen(s.Scope, world.Key{"files", file, "committed"}, func(v *world.View) (bool, error) { return v.Committed(file) })
	return committed && err == nil
}

func (s scripts) Folders(dir string) []string {
	names, _ := seen(s.Scope, world.Key{"files", dir, "folders"}, func(v *world.View) ([]string, error) { return v.Folders(dir) })
	return names
}
