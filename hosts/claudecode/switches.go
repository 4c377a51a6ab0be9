package claudecode

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/hosts/install"
	"github.com/bdsl-lang/bdsl/internal/jsonedit"
)

// managedClaudeDir returns the folder of the settings that an organisation gives Claude Code.
func managedClaudeDir() string {
	usual := map[string]string{"darwin": "/Library/Application Support/ClaudeCode", "windows": `C:\Program Files\ClaudeCode`}
	return cmp.Or(os.Getenv("CLAUDE_CODE_MANAGED_SETTINGS_PATH"), usual[runtime.GOOS], "/etc/claude-code")
}

// hookSwitches returns the settings that keep the user's hooks from running in a project, each with its fix.
func hookSwitches(userDir, managedDir, project string) (found []string) {
	managed, user := managedSettings(userDir, managedDir), []string{filepath.Join(userDir, "settings.json")}
	// A project may switch hooks back on, but the user's own switch still holds everywhere else.
	for _, files := range append(projectSettings(project), nil) {
		for _, problem := range allHooksOff(slices.Concat(managed, files, user)) {
			if !slices.Contains(found, problem) {
				found = append(found, problem)
			}
		}
	}
	if slices.ContainsFunc(managed, runsOurHook) {
		return found
	}
	for _, key := range []string{"allowManagedHooksOnly", "strictPluginOnlyCustomization"} {
		if value, path := firstSetting(managed, key); value.Text() == "true" || slices.Contains(texts(value), "hooks") {
			found = append(found, "your hooks are off by "+key+" in "+path+"; ask your administrator to run bdsl install claude-code --managed")
		}
	}
	return found
}

// allHooksOff returns that problem, if the strongest of the files to speak of it says so.
func allHooksOff(files []string) []string {
	if value, path := firstSetting(files, "disableAllHooks"); value.Text() == "true" {
		return []string{"all hooks are off; remove disableAllHooks in " + path}
	}
	return nil
}

// managedSettings returns an organisation's files, strongest first: the server's, as last fetched, and then the machine's.
func managedSettings(userDir, managedDir string) []string {
	files := []string{filepath.Join(userDir, "remote-settings.json")}
	parts := filepath.Join(managedDir, "managed-settings.d")
	entries, _ := os.ReadDir(parts)
	for _, entry := range slices.Backward(entries) {
		if name := entry.Name(); strings.HasSuffix(name, ".json") && !strings.HasPrefix(name, ".") {
			files = append(files, filepath.Join(parts, name))
		}
	}
	return append(files, filepath.Join(managedDir, "managed-settings.json"))
}

// projectSettings returns the files, strongest first, of each folder that Claude Code may be started in
// to work here: this one, and those above it in the repository.
func projectSettings(dir string) (folders [][]string) {
	home, _ := os.UserHomeDir()
	for {
		folders = append(folders, []string{filepath.Join(dir, ".claude", "settings.local.json"), filepath.Join(dir, ".claude", "settings.json")})
		_, err := os.Stat(filepath.Join(dir, ".git"))
		above := filepath.Dir(dir)
		if err == nil || above == dir || above == home {
			return folders
		}
		dir = above
	}
}

// firstSetting returns a key's value in the first of the files to set it.
func firstSetting(files []string, key string) (value *jsonedit.Value, path string) {
	for _, path := range files {
		if value := install.ReadSettings(path).At(key); value != nil {
			return value, path
		}
	}
	return nil, ""
}

func runsOurHook(path string) bool {
	for _, group := range install.ReadSettings(path).At("hooks", "PreToolUse").List() {
		for _, handler := range group.At("hooks").List() {
			if line := handler.At("command").Text() + " " + strings.Join(texts(handler.At("args")), " "); strings.Contains(line, " hook claude-code") {
				return true
			}
		}
	}
	return false
}
