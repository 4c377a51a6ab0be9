package shell

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// Globs is a table of path patterns, such as
//
//	~/.ssh/id_*
//	**/.env{,.*}
//	!**/*.pub
//
// "*" is any part of a name, "**" any number of folders (none too), and "{a,b}" a choice. A path
// that matches a line with "!" does not match the table. Case does not matter.
//
// The paths may be shell globs themselves: /e* matches /etc, and DIR/* also stands for DIR.
type Globs struct {
	all, excepted [][]string
	byName        map[string][][]string // by the last name in them that has no "*"
	nameless      [][]string
}

// NewGlobs compiles a table.
func NewGlobs(lines []string) (*Globs, error) {
	g := &Globs{byName: map[string][][]string{}}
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
			g.byName[name] = append(g.byName[name], glob)
			return
		}
	}
	g.nameless = append(g.nameless, glob)
}

// Match reports whether a clean path matches the table.
func (g *Globs) Match(file string) bool {
	var buffer [16]string
	names := buffer[:0]
	for name := range strings.SplitSeq(strings.ToLower(file), "/") {
		names = append(names, name)
	}
	if !isGlob(file) {
		found := matchAny(g.nameless, names)
		for i := 0; i < len(names) && !found; i++ {
			found = !slices.Contains(names[:min(i, len(buffer))], names[i]) && matchAny(g.byName[names[i]], names)
		}
		return found && !matchAny(g.excepted, names)
	}
	if matchAny(g.all, names) && !matchAny(g.excepted, names) {
		return true
	}
	last := names[len(names)-1]
	return (last == "*" || last == ".*" || last == "**") && !strings.HasSuffix(path.Dir(file), "*/*") && g.Match(path.Dir(file))
}

// maxNames bounds the time that a path takes. No file system in use goes deeper.
const maxNames = 256

func matchAny(globs [][]string, names []string) bool {
	if len(names) > maxNames {
		names = slices.Concat(names[:maxNames/2], names[len(names)-maxNames/2:])
	}
	for _, glob := range globs {
		if matchNames(glob, names, false) {
			return true
		}
	}
	return false
}

// matchNames matches a path's names with a glob's. Until a plain name has anchored the match,
// a name that starts with a wildcard is too vague to stand for a particular one.
func matchNames(glob, names []string, anchored bool) bool {
	for i, want := range glob {
		if want == "**" {
			if rest := glob[i+1:]; len(rest) == 1 && rest[0] != "**" {
				return len(names) > 0 && matchNames(rest, names[len(names)-1:], false)
			}
			for skip := range len(names) + 1 {
				if matchNames(glob[i+1:], names[skip:], false) {
					return true
				}
			}
			return false
		}
		if len(names) == 0 || !matchStars(want, names[0]) && !couldName(names[0], want, anchored) {
			return false
		}
		names, anchored = names[1:], anchored || !isGlob(names[0])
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
