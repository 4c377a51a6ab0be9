// Package hosts installs bdsl into agents' hosts.
//
// An adapter only translates. Package hook is the command that hosts run, [Answer] is what it reaches,
// package relay does what all adapters need, and plugin/ holds the JavaScript, which is embedded here.
package hosts

import (
	"bytes"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/bdsl-lang/bdsl/hosts/settings"
	"github.com/bdsl-lang/bdsl/internal/atomicfile"
	"github.com/bdsl-lang/bdsl/internal/jsonedit"
)

//go:embed all:plugin
var plugin embed.FS

// A Setup is what an installed adapter is tied to. The paths are absolute, and are written into the
// adapter, so that neither a host's environment nor a project's settings can point it elsewhere.
type Setup struct{ Binary, Policy, State string }

// A Host is an agent's program, as this user has it set up.
type Host struct {
	Name string
	Dir  string // its own folder, which exists if it has been used

	pluginDir string
	files     []string // of plugin/
	config    string   // its settings file, if that needs editing
	enable    func(*jsonedit.Document, Setup)
	disable   func(*jsonedit.Document)
	obstacles func(project string) []string // settings that keep the adapter from running there
}

// A file is to have some text.
type file struct {
	path string
	text []byte
}

// Install sets the adapter up, or brings it up to date, and returns the files that it changed.
func (h Host) Install(setup Setup) ([]string, error) {
	files, err := h.outdated(setup)
	if err != nil {
		return nil, err
	}
	return write(files)
}

// Uninstall removes the adapter, and returns what it changed.
func (h Host) Uninstall() ([]string, error) {
	files, err := editFile(h.config, h.disable)
	if err != nil {
		return nil, err
	}
	changed, err := write(files)
	if err != nil || !h.Installed() {
		return changed, err
	}
	return append(changed, h.pluginDir), os.RemoveAll(h.pluginDir)
}

// Installed reports whether Install has been run. A folder of the same name that it did not make does not count.
func (h Host) Installed() bool {
	_, err := os.Stat(filepath.Join(h.pluginDir, "installed.js"))
	return err == nil
}

// Problems returns what keeps an installed adapter from working in the current folder, each with its fix.
func (h Host) Problems(setup Setup) (problems []string) {
	files, err := h.outdated(setup)
	if err != nil {
		return []string{err.Error()}
	}
	if len(files) > 0 {
		problems = append(problems, fmt.Sprintf("%s does not match this binary and these folders; run bdsl install %s", files[0].path, h.Name))
	}
	if h.obstacles != nil {
		here, _ := os.Getwd()
		problems = append(problems, h.obstacles(here)...)
	}
	return problems
}

// readSettings returns a host's settings file. One that is missing or broken sets nothing.
func readSettings(path string) *jsonedit.Value {
	text, _ := os.ReadFile(path)
	document, err := jsonedit.Parse(text)
	if err != nil {
		return nil
	}
	return document.At()
}

// outdated returns the files that Install would write, with the host's settings last so that they never name a missing plugin.
func (h Host) outdated(setup Setup) ([]file, error) {
	if entries, _ := os.ReadDir(h.pluginDir); len(entries) > 0 && !h.Installed() {
		return nil, fmt.Errorf("%s holds something else; move it away", h.pluginDir)
	}
	files := ifChanged(filepath.Join(h.pluginDir, "installed.js"), setup.module())
	for _, name := range h.files {
		text, err := plugin.ReadFile("plugin/" + name)
		if err != nil {
			return nil, err
		}
		files = append(files, ifChanged(filepath.Join(h.pluginDir, name), text)...)
	}
	config, err := editFile(h.config, func(config *jsonedit.Document) { h.enable(config, setup) })
	return append(files, config...), err
}

func (s Setup) module() []byte {
	text := []byte("// Written by `bdsl install`.\n")
	for _, export := range [][2]string{{"binary", s.Binary}, {"policy", s.Policy}, {"state", s.State}} {
		literal, _ := json.Marshal(export[1])
		text = fmt.Appendf(text, "export const %s = %s;\n", export[0], literal)
	}
	return text
}

// Configure sets one of a host's own settings in the policy folder, and returns the file if that changed it.
func (h Host) Configure(policy, name string, value any) ([]string, error) {
	files, err := editFile(filepath.Join(policy, settings.File), func(document *jsonedit.Document) {
		document.Set(value, "hosts", h.Name, name)
	})
	if err != nil {
		return nil, err
	}
	return write(files)
}

// editFile returns the edited file, if the edit changes it. A missing file is an empty object.
func editFile(path string, edit func(*jsonedit.Document)) ([]file, error) {
	if path == "" {
		return nil, nil
	}
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	document, err := jsonedit.Parse(text)
	before, _ := document.Bytes()
	if err == nil {
		edit(document)
		text, err = document.Bytes()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w; nothing was changed", path, err)
	} else if bytes.Equal(text, before) {
		return nil, nil
	}
	return []file{{path, text}}, nil
}

func ifChanged(path string, text []byte) []file {
	if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, text) {
		return nil
	}
	return []file{{path, text}}
}

func write(files []file) (written []string, err error) {
	for _, f := range files {
		if err := os.MkdirAll(filepath.Dir(f.path), 0o700); err != nil {
			return written, err
		}
		if err := atomicfile.Write(f.path, f.text, 0o600); err != nil {
			return written, err
		}
		written = append(written, f.path)
	}
	return written, nil
}
