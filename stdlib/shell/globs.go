package shell

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"
)

// Globs is a table of path patterns, such as
//
//	~/.ssh/id_*
//	**/.env{,.*}
//	!**/*.pub
//
// "*" is any part of a name, "**" any number of folders (none too), and "{a,b}" a choice. A path
// that matches a line with "!" does not match the table. Case does not matter.
type Globs struct {
	all, excepted [][]string
	byName        index[[]string] // by the last name in them that has no "*"
	nameless      [][]string
}

// NewGlobs compiles a table.
func NewGlobs(lines []string) (*Globs, error) {
	g := &Globs{}
	for _, line := range lines {
		text, negated := strings.CutPrefix(strings.ToLower(line), "!")
		choices := expandBraces(text)
		if text == "" || len(choices) > maxBraces {
			return nil, fmt.Errorf("path pattern %q: it must have from 1 to %d choices", line, maxBraces)
		}
		for _, choice := range choices {
			g.add(strings.Split(choice, "/"), negated)
		}
	}
	return g, nil
}

func (g *Globs) add(glob []string, negated bool) {
	if negated {
		g.excepted = append(g.excepted, glob)
		return
	}
	g.all = append(g.all, glob)
	for _, name := range slices.Backward(glob) {
		if name != "" && !strings.Contains(name, "*") {
			g.byName.add(name, glob)
			return
		}
	}
	g.nameless = append(g.nameless, glob)
}

// Match reports whether a clean path matches the table.
func (g *Globs) Match(file string) bool {
	var buffer [16]string
	names := splitNames(buffer[:0], file)
	found := matchAny(g.nameless, names, false)
	for i := 0; i < len(names) && !found; i++ {
		found = g.byName.mayHave(names[i]) && matchAny(g.byName.get(strings.ToLower(names[i])), names, false)
	}
	return found && !matchAny(g.excepted, names, false)
}

// MayMatch is Match for a path that may be a shell glob itself: /e* may be /etc, and DIR/* stands
// for DIR too. It suits a table of what is dangerous, as Match suits one of what is harmless.
func (g *Globs) MayMatch(file string) bool {
	if !isGlob(file) {
		return g.Match(file)
	}
	names := splitNames(nil, strings.ToLower(file))
	if matchAny(g.all, names, true) && !matchAny(g.excepted, names, false) {
		return true
	}
	last, dir := names[len(names)-1], path.Dir(file)
	return (last == "*" || last == ".*" || last == "**") && !strings.HasSuffix(dir, "*/*") && len(names) < maxNames && g.MayMatch(dir)
}

// maxNames bounds the time that a path takes: the middle of a deeper one is left out.
const maxNames = 64

// splitNames fills an empty buffer with a path's names. It lowers their case only where [matchStars] could not.
func splitNames(names []string, file string) []string {
	start, ascii := 0, true
	for i := range len(file) {
		if b := file[i]; b == '/' {
			names, start = append(names, file[start:i]), i+1
		} else if b >= utf8.RuneSelf {
			ascii = false
		}
	}
	if names = append(names, file[start:]); !ascii {
		for i, name := range names {
			names[i] = strings.ToLower(name)
		}
	}
	if len(names) > maxNames {
		return slices.Delete(names, maxNames/2, len(names)-maxNames/2)
	}
	return names
}

func matchAny(globs [][]string, names []string, expand bool) bool {
	for _, glob := range globs {
		if matchNames(glob, names, expand) {
			return true
		}
	}
	return false
}

// matchNames matches a path's names with a glob's. Until a plain name has anchored the match,
// a name that starts with a wildcard is too vague to be expanded to a particular one.
func matchNames(glob, names []string, expand bool) bool {
	anchored := false
	for i, want := range glob {
		if want == "**" {
			rest := glob[i+1:]
			if len(rest) == 1 && rest[0] != "**" {
				return len(names) > 0 && matchNames(rest, names[len(names)-1:], expand)
			}
			for skip := range len(names) + 1 {
				if matchNames(rest, names[skip:], expand) {
					return true
				}
			}
			return false
		}
		if len(names) == 0 || !matchStars(want, names[0]) && (!expand || !couldName(names[0], want, anchored)) {
			return false
		}
		names, anchored = names[1:], anchored || expand && !isGlob(names[0])
	}
	return len(names) == 0
}

// couldName reports whether a shell would expand the glob to name.
func couldName(glob, name string, anchored bool) bool {
	if glob == "**" || name == "" || name == "~" || name == "." || name == ".." || name[0] == '$' || !isGlob(glob) || strings.Contains(name, "*") ||
		isGlob(glob[:1]) && (!anchored || name[0] == '.') {
		return false
	}
	ok, _ := path.Match(glob, name)
	return ok
}
