package shell

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// A manifest is a package.json.
type manifest struct {
	source
	name       string
	scripts    map[string]string
	workspaces []string // globs for folders
}

// An implied is the scripts that a package manager runs for a subcommand of its own.
type implied struct {
	when    Patterns
	scripts []string
}

// tasks walks the package scripts that c runs.
func (w *walker) tasks(c *Command, arguments []argument, args []word, in stream) {
	var names, workspaces []string
	dir := c.Dir
	for _, a := range arguments {
		switch a.role {
		case roleTask:
			names = append(names, a.text)
		case roleWorkspace:
			workspaces = append(workspaces, a.text)
		case rolePackage:
			dir = w.resolve(a.text, c.Dir)
		}
	}
	named := len(names)
	for _, rule := range w.manual.implied[c.program()] {
		if rule.when.Match(c) {
			names = append(names, rule.scripts...)
		}
	}
	if len(names) == 0 || !w.onDisk(c, w.remote) {
		return
	}
	var passed []word
	if named == 1 {
		passed = w.passedTo(names[0], c, args)
	} else if at := slices.Index(c.Args, "--"); at >= 0 {
		passed = args[at+1:]
	}
	if len(workspaces) == 0 && w.manual.traits[traitRecurses].Match(c) {
		workspaces = []string{"*"}
	}
	found := false
	for _, m := range w.packages(dir, workspaces) {
		for _, script := range slices.Sorted(maps.Keys(m.scripts)) {
			if slices.ContainsFunc(names[:named], func(name string) bool { return matchStars(name, script) }) {
				found = true
				w.runTask(c, m, script, passed, in)
			}
		}
		for _, script := range names[named:] {
			if !slices.Contains(names[:named], script) || m.scripts[script] == "" {
				w.runTask(c, m, script, passed, in)
			}
		}
	}
	if !found && named == 1 && path.Ext(names[0]) != "" { // as in bun main.ts
		if s, ok := w.load(w.resolve(names[0], dir)); ok {
			w.runSource(c, s, nil, in, roleCode)
		}
	}
}

// passedTo returns the arguments that a package manager appends to a script.
func (w *walker) passedTo(name string, c *Command, args []word) (passed []word) {
	options := w.manual.traits[traitForwards].Match(c)
	for _, arg := range args[slices.Index(c.Args, name)+1:] {
		if arg.text == "--" {
			options = true
		} else if options || slices.Contains(c.Operands, arg.text) {
			passed = append(passed, arg)
		}
	}
	return passed
}

func (w *walker) runTask(c *Command, m manifest, name string, args []word, in stream) {
	for _, step := range []string{"pre" + name, name, "post" + name} {
		text, ok := m.scripts[step]
		if !ok {
			continue
		}
		w.inside(c, false, func() stream {
			w.dir, w.positional, w.conditional = path.Dir(m.file), []word{}, false
			if step == name && len(args) > 0 {
				text, w.positional = text+` "$@"`, args
			}
			return w.within(m.source, step, func() stream { return w.script(text, in) })
		})
	}
}

// packages returns the package that holds dir, or else those of its workspaces that are selected.
func (w *walker) packages(dir string, selectors []string) []manifest {
	for ; ; dir = path.Dir(dir) {
		if m, ok := w.manifest(dir); ok && len(selectors) == 0 {
			return []manifest{m}
		} else if ok {
			if members := w.members(m, selectors); len(members) > 0 {
				return members
			}
		}
		if dir == path.Dir(dir) {
			return nil
		}
	}
}

var listedWorkspace = regexp.MustCompile(`(?m)^\s*-\s*["']?([^\s"'!#]+)`)

func (w *walker) members(root manifest, selectors []string) (members []manifest) {
	top := path.Dir(root.file)
	if list, ok := w.load(top + "/pnpm-workspace.yaml"); ok {
		for _, match := range listedWorkspace.FindAllStringSubmatch(list.text, maxFiles) {
			root.workspaces = append(root.workspaces, match[1])
		}
	}
	for _, glob := range root.workspaces {
		for _, dir := range w.folders(top, strings.Split(path.Clean(glob), "/")) {
			m, ok := w.manifest(dir)
			if ok && slices.ContainsFunc(selectors, func(s string) bool {
				s = strings.Trim(strings.ReplaceAll(s, "...", ""), "^{}")
				return strings.ContainsAny(s, "![") || matchStars(s, m.name) || s == path.Base(m.name) || matchStars(path.Join(top, s), dir)
			}) {
				members = append(members, m)
			}
		}
	}
	return members
}

// folders returns those below dir that the parts of a glob name.
func (w *walker) folders(dir string, parts []string) (found []string) {
	switch {
	case len(parts) == 0 || !w.spend(maxWork/maxPaths):
		return []string{dir}
	case !isGlob(parts[0]):
		return w.folders(path.Join(dir, parts[0]), parts[1:])
	}
	for _, name := range w.disk.Folders(dir) {
		if matchStars(parts[0], name) {
			found = append(found, w.folders(path.Join(dir, name), parts[1:])...)
		}
	}
	return found
}

// manifest reads the package.json in a folder. What is of the wrong type in it is left out, as npm leaves it.
func (w *walker) manifest(dir string) (manifest, bool) {
	s, ok := w.load(path.Join(dir, "package.json"))
	if !ok || !w.spend(len(s.text)) {
		return manifest{}, false
	}
	// A struct would also take "Scripts", which no package manager reads.
	var fields map[string]json.RawMessage
	_ = json.Unmarshal([]byte(strings.TrimPrefix(s.text, "\ufeff")), &fields)
	m := manifest{source: s}
	var nested struct{ Packages []string }
	_ = cmp.Or(
		json.Unmarshal(fields["name"], &m.name), json.Unmarshal(fields["scripts"], &m.scripts),
		json.Unmarshal(fields["workspaces"], &m.workspaces), json.Unmarshal(fields["workspaces"], &nested))
	m.workspaces = append(m.workspaces, nested.Packages...)
	return m, true
}
