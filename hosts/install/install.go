// Package install puts an adapter into a host, checks it and takes it out.
//
// plugin/ holds the JavaScript that adapters share. It is installed in one folder with the host's own.
package install

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/bdsl-lang/bdsl/hosts/settings"
	"github.com/bdsl-lang/bdsl/internal/jsonedit"
)

//go:embed plugin
var plugin embed.FS

// Signature tells a file that Install wrote from a user's own of the same name.
const Signature = "Written by `bdsl install`."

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
	Name    string // the host's
	Dir     string // the host's own folder, which exists if it has been used
	Program string // the host's command

	Scope   Scope                     // see [Adapter.In]
	Project func(root string) Adapter // nil if the host reads no settings in a project
	Managed func() Adapter            // nil if it reads none for the whole machine

	PluginDir string   // empty if there is no plugin
	Files     []string // to put there, each from Own or else from plugin/
	Own       embed.FS
	Entry     string             // a file that is all bdsl's, in a folder of which the host loads every file
	EntryText func(Setup) []byte // it must hold [Signature]
	Config    string             // the host's settings file, if that needs editing
	Enable    func(*jsonedit.Document, Setup)
	Disable   func(*jsonedit.Document)
	// Dependent is a file that has to follow Config, and Follow returns its text after a change to that.
	Dependent string
	Follow    func(text []byte, before, after *jsonedit.Value) ([]byte, error)
	Obstacles func(project string) []string // settings that keep the adapter from running there
}

// Install sets the adapter up, or brings it up to date, and returns the files that it changed.
func (a Adapter) Install(setup Setup) ([]string, error) {
	if a.Scope == Managed && inSomeHome(setup.Binary) {
		return nil, fmt.Errorf("every user would run %s, which is in one user's home; copy it to a folder such as /usr/local/bin, and install with that copy", setup.Binary)
	}
	files, err := a.outdated(setup)
	if err != nil {
		return nil, err
	}
	return write(files, a.Scope.mode())
}

// Uninstall removes the adapter, and returns what it changed.
func (a Adapter) Uninstall() ([]string, error) {
	files, err := a.edit(a.Disable)
	if err != nil {
		return nil, err
	}
	changed, err := write(files, a.Scope.mode())
	for _, f := range files {
		if err == nil && f.vacant() {
			err = os.Remove(f.path)
		}
	}
	if err == nil && a.hasEntry() {
		changed, err = append(changed, a.Entry), os.Remove(a.Entry)
	}
	if err != nil || !a.hasPlugin() {
		return changed, err
	}
	return append(changed, a.PluginDir), os.RemoveAll(a.PluginDir)
}

// Found reports whether the host is on this machine.
func (a Adapter) Found() bool {
	_, unused := os.Stat(a.Dir)
	_, absent := exec.LookPath(a.Program)
	return unused == nil || absent == nil
}

// Installed reports whether Install has been run.
func (a Adapter) Installed() bool {
	edited, _ := editFile(a.Config, a.Disable)
	return a.hasPlugin() || a.hasEntry() || len(edited) > 0
}

// damaged reports whether the host's settings name bdsl's hook, but cannot be read.
func (a Adapter) damaged() bool {
	text, _ := os.ReadFile(a.Config)
	_, err := jsonedit.Parse(text)
	return err != nil && bytes.Contains(text, []byte(" hook "+a.Name))
}

func (a Adapter) hasEntry() bool {
	text, _ := os.ReadFile(a.Entry)
	return bytes.Contains(text, []byte(Signature))
}

// hasPlugin does not count a folder of the same name that Install did not make.
func (a Adapter) hasPlugin() bool {
	_, err := os.Stat(filepath.Join(a.PluginDir, "installed.js"))
	return a.PluginDir != "" && err == nil
}

// Problems returns what keeps an installed adapter from working in the current folder, each with its fix.
func (a Adapter) Problems(setup Setup) (problems []string) {
	files, err := a.outdated(setup)
	if err != nil {
		return []string{err.Error()}
	}
	if len(files) > 0 {
		problems = append(problems, fmt.Sprintf("%s is missing or out of date; run bdsl install %s", files[0].path, a))
	}
	if _, err := exec.LookPath(setup.sharedIn(a.Scope).Binary); err != nil && a.Scope == Project {
		problems = append(problems, "a project's hooks find bdsl on the PATH, and it is not there; add "+filepath.Dir(setup.Binary))
	}
	if a.Obstacles != nil {
		here, _ := os.Getwd()
		problems = append(problems, a.Obstacles(here)...)
	}
	return problems
}

// outdated returns the files that Install would write, with the host's settings last so that they never name a missing plugin.
func (a Adapter) outdated(setup Setup) ([]file, error) {
	setup = setup.sharedIn(a.Scope)
	files, err := a.outdatedPlugin(setup)
	if err != nil {
		return nil, err
	}
	if _, err := os.Lstat(a.Entry); err == nil && !a.hasEntry() {
		return nil, fmt.Errorf("%s holds something else; move it away", a.Entry)
	} else if a.Entry != "" {
		files = append(files, ifChanged(a.Entry, a.EntryText(setup))...)
	}
	config, err := a.edit(func(config *jsonedit.Document) { a.Enable(config, setup) })
	return append(files, config...), err
}

func (a Adapter) outdatedPlugin(setup Setup) ([]file, error) {
	if a.PluginDir == "" {
		return nil, nil
	}
	if entries, _ := os.ReadDir(a.PluginDir); len(entries) > 0 && !a.hasPlugin() {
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
	return files, nil
}

// Configure sets one of a host's own settings in the policy folder, and returns the file if that changed it.
func (a Adapter) Configure(policy, name string, value any) ([]string, error) {
	files, err := editFile(filepath.Join(policy, settings.File), func(document *jsonedit.Document) {
		document.Set(value, "hosts", a.Name, name)
	})
	if err != nil {
		return nil, err
	}
	return write(files, User.mode())
}

// edit returns the files that an edit of the host's settings changes.
func (a Adapter) edit(change func(*jsonedit.Document)) ([]file, error) {
	var after *jsonedit.Value
	files, err := editFile(a.Config, func(config *jsonedit.Document) {
		change(config)
		after = config.At()
	})
	if err != nil || a.Follow == nil {
		return files, err
	}
	old, err := os.ReadFile(a.Dependent)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	text, err := a.Follow(old, ReadSettings(a.Config), after)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; nothing was changed", a.Dependent, err)
	} else if !bytes.Equal(text, old) {
		files = append(files, file{a.Dependent, text})
	}
	return files, nil
}
