package install

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"runtime"

	"github.com/bdsl-lang/bdsl/compiler/load"
	"github.com/bdsl-lang/bdsl/internal/dirs"
)

// A Scope says whose settings an adapter is in.
type Scope string

// The scopes. The last two are spelt as their flags are.
const (
	User    Scope = ""
	Project Scope = "project"
	Managed Scope = "managed"
)

// mode is that of a new folder.
func (s Scope) mode() fs.FileMode {
	if s == User {
		return 0o700
	}
	return 0o755
}

// String returns the arguments that install the adapter.
func (a Adapter) String() string {
	if a.Scope == User {
		return a.Name
	}
	return a.Name + " --" + string(a.Scope)
}

// In returns the user's adapter as it is in a scope. The project is the current folder's.
func (a Adapter) In(scope Scope) (Adapter, error) {
	scoped := a
	switch {
	case scope == User:
	case scope == Managed && a.Managed != nil:
		scoped = a.Managed()
	case scope == Project && a.Project != nil:
		root, err := projectRoot()
		if err != nil {
			return a, err
		}
		scoped = a.Project(root)
	default:
		return a, fmt.Errorf("%s has no %s settings that can hold bdsl", a.Name, scope)
	}
	scoped.Name, scoped.Scope = a.Name, scope
	return scoped, nil
}

// Installations returns the user's adapter as it is in each scope in which it is installed, even if its settings have since been broken.
func (a Adapter) Installations() (found []Adapter) {
	for _, scope := range []Scope{User, Project, Managed} {
		if scoped, err := a.In(scope); err == nil && (scoped.Installed() || scoped.damaged()) {
			found = append(found, scoped)
		}
	}
	return found
}

func projectRoot() (string, error) {
	here, err := os.Getwd()
	root, _ := load.RepositoryOf(here)
	// There, a project's settings would be the user's own.
	if home, _ := os.UserHomeDir(); dirs.Same(root, home) {
		return "", errors.New("your home folder is no project; run this in a repository")
	}
	return root, err
}

// inSomeHome reports whether a path is in the home of this user, or of the one who ran sudo.
func inSomeHome(path string) bool {
	home, _ := os.UserHomeDir()
	sudoer, err := user.Lookup(os.Getenv("SUDO_USER"))
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if dirs.Same(dir, home) || err == nil && dirs.Same(dir, sudoer.HomeDir) {
			return true
		}
	}
	return false
}

// MachineDir returns a folder of settings for the whole machine, given its names on Linux, macOS and Windows.
func MachineDir(linux, mac, windows string) string {
	switch runtime.GOOS {
	case "darwin":
		return mac
	case "windows":
		return filepath.Join(cmp.Or(os.Getenv("ProgramData"), `C:\ProgramData`), windows)
	}
	return linux
}
