// Package dirs knows where bdsl keeps a user's policy and state.
// Neither is ever taken from the working directory, which the governed agent controls.
package dirs

import (
	"os"
	"runtime"
)

// Policy returns the user's policy folder.
func Policy() string { return folder("BDSL_POLICY", "XDG_CONFIG_HOME", UsualPolicy) }

// UsualPolicy returns that folder as it is when no variable moves it.
func UsualPolicy() string { return underHome(".config", "bdsl") }

// State returns the user's state folder.
func State() string { return folder("BDSL_STATE", "XDG_STATE_HOME", UsualState) }

// UsualState returns that folder as it is when no variable moves it.
func UsualState() string { return underHome(".local", "state", "bdsl") }

// Managed returns the folder of the organisation's policy: the system's or, only if that is missing, BDSL_MANAGED.
func Managed() string {
	if dir := os.Getenv("BDSL_MANAGED"); dir != "" {
		if _, err := os.Lstat(SystemManaged()); os.IsNotExist(err) {
			return dir
		}
	}
	return SystemManaged()
}

// SystemManaged returns where an administrator puts a policy. No variable moves it.
func SystemManaged() string {
	switch runtime.GOOS {
	case "darwin":
		return "/Library/Application Support/bdsl"
	case "windows":
		return `C:\ProgramData\bdsl`
	}
	return "/etc/bdsl"
}

func folder(setting, xdg string, usual func() string) string {
	if dir := os.Getenv(setting); dir != "" {
		return dir
	}
	if base := os.Getenv(xdg); base != "" && base[0] == '/' {
		return join(base, "bdsl")
	}
	return usual()
}

func underHome(below ...string) string {
	home, _ := os.UserHomeDir()
	return join(home, below...)
}

// join stands in for path/filepath and strings, which would slow the start of the hook's pipe.
func join(dir string, below ...string) string {
	for dir != "" && dir[len(dir)-1] == os.PathSeparator {
		dir = dir[:len(dir)-1]
	}
	for _, name := range below {
		dir += string(os.PathSeparator) + name
	}
	return dir
}

// Same reports whether two paths lead to one folder that exists.
func Same(a, b string) bool {
	first, err1 := os.Stat(a)
	second, err2 := os.Stat(b)
	return err1 == nil && err2 == nil && os.SameFile(first, second)
}
