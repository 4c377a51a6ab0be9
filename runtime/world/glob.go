package world

import (
	"os"
	"path"
	"strings"
)

// expand returns the paths that a shell's pattern could stand for, of which some may not exist.
// As with find, "**" is any number of folders, and what follows it also matches hidden names and in any case.
// It does not enter the folders that skip accepts.
func (v *View) expand(pattern string, skip func(dir string) bool) ([]string, error) {
	wild := strings.IndexAny(pattern, "*?[")
	if wild < 0 {
		return []string{pattern}, nil
	}
	start := strings.LastIndexByte(pattern[:wild], '/') + 1
	g := globbing{View: v, skip: skip}
	err := g.match(pattern[:start], strings.Split(pattern[start:], "/"), false)
	return g.found, err
}

type globbing struct {
	*View
	skip  func(dir string) bool
	found []string
}

// match finds parts in dir, which ends with a slash.
func (g *globbing) match(dir string, parts []string, deep bool) error {
	part, rest := parts[0], parts[1:]
	names := []string{part} // quotes are gone, so [id] may be just that
	if part == "**" && len(rest) > 0 {
		return g.descend(dir, rest)
	}
	if deep || strings.ContainsAny(part, "*?[") {
		entries, err := g.list(dir)
		if err != nil {
			return err
		}
		names = nil
		for _, entry := range entries {
			if matches(part, entry.Name(), deep || part == "**") {
				names = append(names, entry.Name())
			}
		}
	}
	for _, name := range names {
		if len(rest) == 0 {
			g.found = append(g.found, dir+name)
		} else if err := g.match(dir+name+"/", rest, deep); err != nil {
			return err
		}
	}
	return nil
}

func (g *globbing) descend(dir string, parts []string) error {
	entries, err := g.list(dir)
	if err == nil {
		err = g.match(dir, parts, true)
	}
	for _, entry := range entries {
		if inner := dir + entry.Name(); err == nil && entry.IsDir() && !g.skip(inner) {
			err = g.descend(inner+"/", parts)
		}
	}
	return err
}

func matches(pattern, name string, loosely bool) bool {
	if loosely {
		pattern, name = strings.ToLower(pattern), strings.ToLower(name)
	} else if name[0] == '.' && pattern[0] != '.' {
		return false
	}
	matched, err := path.Match(strings.ReplaceAll(pattern, "[!", "[^"), name)
	// What Go cannot read as the shell does may match anything.
	return matched || name == pattern || strings.Contains(pattern, "[:") || err != nil && strings.Contains(pattern, "]")
}

// list returns the entries of a folder by name, and none for anything else.
func (v *View) list(dir string) ([]os.DirEntry, error) {
	if err := v.ctx.Err(); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if absent(err) {
		return nil, nil
	}
	return entries, err
}
