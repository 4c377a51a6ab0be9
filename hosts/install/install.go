// Package install puts an adapter into a host, checks it and takes it out.
//
// plugin/ holds the JavaScript that adapters share. It is installed in one folder with the host's own.
package install

import (
	"bytes"
	"cmp"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/bdsl-lang/bdsl/hosts/settings"
	"github.com/bdsl-lang/bdsl/internal/atomicfile"
	"github.com/bdsl-lang/bdsl/internal/jsonedit"
)

//go:embed plugin
var plugin embed.FS

// A Setup is what an installed adapter is tied to. The paths are absolute, and are written into the
// adapter, so that neither a host's environment nor a project's settings can point it elsewhere.
type Setup struct{ Binary, Policy, State string }

// A Home is the user's home folder.
type Home string

// Path returns the path that a variable of the environment names, or else the usual one.
func (h Home) Path(variable string, usual ...string) string {
	path := os.Getenv(variable)
	if path == "~" || strings.HasPrefix(path, "~/") {
		path = string(h) + path[1:]
	}
	return cmp.Or(path, filepath.Join(usual...))
}

// An Adapter is what bdsl adds to a host, as this user has the host set up.
type Adapter struct {
	Name string // the host's
	Dir  string // the host's own folder, which exists if it has been used

	PluginDir string
	Files     []string // to put there, each from Own or else from plugin/
	Own       embed.FS
	Config    string // the host's settings file, if that needs editing
	Enable    func(*jsonedit.Document, Setup)
	Disable   func(*jsonedit.Document)
	Obstacles func(project string) []string // settings that keep the adapter from running there
}

// A file is to have some text.
type file struct {
	path string
	text []byte
}

// Install sets the adapter up, or brings it up to date, and returns the files that it changed.
func (a Adapter) Install(setup Setup) ([]string, error) {
	files, err := a.outdated(setup)
	if err != nil {
		return nil, err
	}
	return write(files)
}

// Uninstall removes the adapter, and returns what it changed.
func (a Adapter) Uninstall() ([]string, error) {
	files, err := editFile(a.Config, a.Disable)
	if err != nil {
		return nil, err
	}
	changed, err := write(files)
	if err != nil || !a.Installed() {
		return changed, err
	}
	return append(changed, a.PluginDir), os.RemoveAll(a.PluginDir)
}

// Installed reports whether Install has been run. A folder of the same name that it did not make does not count.
func (a Adapter) Installed() bool {
	_, err := os.Stat(filepath.Join(a.PluginDir, "installed.js"))
	return err == nil
}

// Problems returns what keeps an installed adapter from working in the current folder, each with its fix.
func (a Adapter) Problems(setup Setup) (problems []string) {
	files, err := a.outdated(setup)
	if err != nil {
		return []string{err.Error()}
	}
	if len(files) > 0 {
		problems = append(problems, fmt.Sprintf("%s does not match this binary and these folders; run bdsl install %s", files[0].path, a.Name))
	}
	if a.Obstacles != nil {
		here, _ := os.Getwd()
		problems = append(problems, a.Obstacles(here)...)
	}
	return problems
}

// ReadSettings returns a host's settings file. One that is missing or broken sets nothing.
func ReadSettings(path string) *jsonedit.Value {
	text, _ := os.ReadFile(path)
	document, err := jsonedit.Parse(text)
	if err != nil {
		return nil
	}
	return document.At()
}

// outdated returns the files that Install would write, with the host's settings last so that they never name a missing plugin.
func (a Adapter) outdated(setup Setup) ([]file, error) {
	if entries, _ := os.ReadDir(a.PluginDir); len(entries) > 0 && !a.Installed() {
		return nil, fmt.Errorf("%s holds something else; move it away", a.PluginDir)
	}
	files := ifChanged(filepath.Join(a.PluginDir, "installed.js"), setup.module())
	for _, name := range a.Files {
		text, err := a.Own.ReadFile(name)
		if err != nil {
			text, err = plugin.ReadFile("plugin/" + name)
		}
		if err != nil {
			return nil, err
		}
		files = append(files, ifChanged(filepath.Join(a.PluginDir, name), text)...)
	}
	config, err := editFile(a.Config, func(config *jsonedit.Document) { a.Enable(config, setup) })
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
func (a Adapter) Configure(policy, name string, value any) ([]string, error) {
	files, err := editFile(filepath.Join(policy, settings.File), func(document *jsonedit.Document) {
		document.Set(value, "hosts", a.Name, name)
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
