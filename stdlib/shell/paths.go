package shell

import (
	"path"
	"strings"
)

// Resolve returns the clean path that name has in the folder cwd, with "/" between its parts.
// It follows no links. With no home, "~" stays; with no cwd, a relative path stays relative.
func Resolve(name, cwd, home string) string {
	if name == "" {
		return ""
	}
	if hasDrive(name) || hasDrive(cwd) {
		name, cwd = strings.ReplaceAll(name, `\`, "/"), strings.ReplaceAll(cwd, `\`, "/")
	}
	if name[0] != '/' && name[0] != '~' && name[0] != '$' && !hasDrive(name) && cwd != "" {
		name = cwd + "/" + name
	}
	if name[0] == '~' {
		user, rest, _ := strings.Cut(name[1:], "/")
		switch {
		case user == "" && home != "":
			name = strings.ReplaceAll(home, `\`, "/") + "/" + rest
		case user == "root":
			name = "/root/" + rest
		case user != "":
			name = "/home/" + name[1:]
		case strings.HasPrefix(path.Clean(rest), ".."):
			name = "/home/user/" + rest
		}
	}
	if name[0] == '$' && strings.HasSuffix(name, "/") {
		return path.Clean(name) + "/" // "$X/" is the root when X is empty, and "$X" is nothing
	}
	return path.Clean(name)
}

// Abbreviate spells a resolved path that is in a home folder with "~": in home, or in anyone's at
// the usual places.
func Abbreviate(file, home string) string {
	if home = strings.TrimRight(strings.ReplaceAll(home, `\`, "/"), "/"); home != "" && Within(file, home) && len(file) >= len(home) {
		return "~" + file[len(home):]
	}
	rest := file
	if hasDrive(file) {
		rest = file[2:]
	}
	if Within(rest, "/root") {
		return "~" + rest[len("/root"):]
	}
	for _, homes := range []string{"/home/", "/Users/"} {
		if user, ok := strings.CutPrefix(rest, homes); ok && user != "*" && !strings.HasPrefix(user, "**") {
			return "~" + user[strings.IndexByte(user+"/", '/'):]
		}
	}
	return file
}

// Within reports whether file is the folder dir or lies below it. Nothing is within "".
func Within(file, dir string) bool {
	if hasDrive(file) && hasDrive(dir) { // Windows takes either slash, and ignores case
		plain := func(s string) string { return strings.TrimRight(strings.ToLower(strings.ReplaceAll(s, `\`, "/")), "/") }
		file, dir = plain(file), plain(dir)
	}
	rest, ok := strings.CutPrefix(file, dir)
	return ok && dir != "" && (rest == "" || rest[0] == '/' || dir == "/")
}

func hasDrive(name string) bool {
	return len(name) >= 2 && name[1] == ':' && isLetter(name[0]) && (len(name) == 2 || name[2] == '/' || name[2] == '\\')
}

func isLetter(b byte) bool { return b|0x20 >= 'a' && b|0x20 <= 'z' }

func isGlob(s string) bool {
	return strings.IndexByte(s, '*') >= 0 || strings.IndexByte(s, '?') >= 0 || strings.IndexByte(s, '[') >= 0
}

func looksLikePath(s string) bool {
	return len(s) > 1 && len(s) < 1024 && (s[0] == '.' || strings.Contains(s, "/")) && !strings.ContainsAny(s, " \n|(<")
}

// Host returns the host in a URL, in user@host:path or in a bare host:port/path.
func Host(address string) string {
	if _, rest, ok := strings.Cut(address, "://"); ok {
		address = rest
	}
	if end := strings.IndexAny(address, "/?#\\ \n"); end >= 0 {
		address = address[:end]
	}
	address = address[strings.LastIndexByte(address, '@')+1:]
	if inner, ok := strings.CutPrefix(address, "["); ok {
		address, _, _ = strings.Cut(inner, "]")
	} else if address, _, ok = strings.Cut(address, ":"); ok && address == "" {
		return "localhost"
	}
	return strings.ToLower(strings.TrimSuffix(address, "."))
}

// remoteHost returns the host of a URL or of host:path, and nothing for a local path.
func remoteHost(name string) string {
	colon := strings.IndexByte(name, ':')
	if colon <= 0 || hasDrive(name) || strings.ContainsAny(name[:colon], "/ \n") || strings.HasPrefix(name, "file:") {
		return ""
	}
	return Host(name)
}

// isAddress tells a URL or user@host:path from other words with a colon, such as HEAD:README.md.
func isAddress(s string) bool {
	before, after, _ := strings.Cut(s, ":")
	return strings.HasPrefix(after, "//") || strings.Contains(before, "@") && strings.Contains(before, ".") && !strings.Contains(before, "{")
}
