package claudecode

import (
	"embed"
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/hosts/install"
	"github.com/bdsl-lang/bdsl/hosts/settings"
	"github.com/bdsl-lang/bdsl/internal/jsonedit"
)

// Name is what users call this host.
const Name = "claude-code"

func folder(home install.Home) string {
	return home.Path("CLAUDE_CONFIG_DIR", string(home), ".claude")
}

//go:embed .claude-plugin hooks claude-code.js
var mod embed.FS

// Adapter keeps its hooks in the user's settings and not in the mod's plugin, so that they run
// where plugins do not. A plugin in the skills folder is loaded with no marketplace.
func Adapter(home install.Home) install.Adapter {
	dir := folder(home)
	return install.Adapter{
		Name: Name, Dir: dir, PluginDir: filepath.Join(dir, "skills", "bdsl"), Config: filepath.Join(dir, "settings.json"),
		Own: mod, Files: []string{".claude-plugin/plugin.json", "hooks/hooks.json", "common.js", "claude-code.js"},
		Enable: func(config *jsonedit.Document, setup install.Setup) { addHooks(config, setup, runtime.GOOS) },
		Disable: func(config *jsonedit.Document) {
			for _, event := range Events() {
				removeHooks(config, event, runtime.GOOS)
			}
		},
		Obstacles: func(project string) []string { return hookSwitches(dir, managedClaudeDir(), project) },
	}
}

type commandHook struct {
	Type      string   `json:"type"`
	Command   string   `json:"command"`
	Args      []string `json:"args,omitempty"`
	Timeout   int      `json:"timeout"`
	OnFailure string   `json:"onFailure,omitempty"`
}

// handler returns the hook to install on a system. Windows may have no sh, so there it names the arguments apart.
// Elsewhere it does not: a Claude Code that is too old to know args would run bdsl with none.
func handler(setup install.Setup, system string) commandHook {
	h := commandHook{Type: "command", Timeout: int(settings.HostTimeout.Seconds())}
	if system == "windows" {
		h.Command, h.Args = setup.Binary, []string{"hook", "claude-code", "--policy", setup.Policy, "--state", setup.State}
	} else {
		h.Command = fmt.Sprintf("%s hook claude-code --policy %s --state %s", shellWord(setup.Binary), shellWord(setup.Policy), shellWord(setup.State))
	}
	return h
}

func addHooks(config *jsonedit.Document, setup install.Setup, system string) {
	own, _ := settings.Read(setup.Policy, Name)
	for _, event := range Events() {
		want := handler(setup, system)
		// Only Claude Code can refuse a call when the binary itself is gone.
		if IsGate(event) && own.FailClosed && !own.Shadow {
			want.OnFailure = "block"
		}
		if found := ourHooks(config, event, system); len(found) == 1 {
			old := config.At(found[0]...)
			if old.At("command").Text() == want.Command && slices.Equal(texts(old.At("args")), want.Args) && old.At("onFailure").Text() == want.OnFailure {
				continue
			}
		}
		removeHooks(config, event, system)
		config.Append(map[string]any{"hooks": []commandHook{want}}, "hooks", event)
	}
}

func removeHooks(config *jsonedit.Document, event, system string) {
	for _, path := range slices.Backward(ourHooks(config, event, system)) {
		if group := path[:3]; len(config.At(group...).At("hooks").List()) == 1 {
			path = group
		}
		config.Delete(path...)
	}
}

// ourHooks returns the paths of the handlers that install wrote. Any other is the user's, even if it calls bdsl.
func ourHooks(config *jsonedit.Document, event, system string) (paths [][]any) {
	for g, group := range config.At("hooks", event).List() {
		for h, handler := range group.At("hooks").List() {
			if group.At("matcher").Text() == "" && wasInstalled(handler, system) {
				paths = append(paths, []any{"hooks", event, g, "hooks", h})
			}
		}
	}
	return paths
}

var installedCommand = regexp.MustCompile(strings.ReplaceAll(`^PATH hook claude-code --policy PATH --state PATH$`, "PATH", `'(?:\w:)?/(?:[^']|'\\'')*'`))

// wasInstalled reports whether a handler has just the form that [handler] gives, for any setup.
func wasInstalled(handler *jsonedit.Value, system string) bool {
	known := 0
	for _, key := range []string{"type", "command", "args", "timeout", "onFailure"} {
		if handler.At(key) != nil {
			known++
		}
	}
	args := texts(handler.At("args"))
	switch {
	case known < len(handler.Items):
		return false
	case args == nil:
		return installedCommand.MatchString(handler.At("command").Text())
	}
	return system == "windows" && len(args) == 6 && slices.Equal(args[:3], []string{"hook", "claude-code", "--policy"}) && args[4] == "--state" &&
		strings.Contains(handler.At("command").Text(), `\`)
}

func texts(list *jsonedit.Value) (all []string) {
	for _, item := range list.List() {
		all = append(all, item.Text())
	}
	return all
}

// shellWord quotes a path for sh.
func shellWord(path string) string {
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
