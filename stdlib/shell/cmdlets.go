package shell

import (
	"path"
	"slices"
	"strings"
)

// cmdlet runs a PowerShell command, and follows the paths that it takes from its pipeline and passes on.
func (w *walker) cmdlet(args []word, in stream) stream {
	name := programName(args[0].text)
	if len(in.names) > 0 && w.manual.has(traitPiped, name) {
		args = slices.Concat(args[:1], in.names, args[1:])
	}
	out := w.run(args, in)
	if len(out.from) == 0 {
		return out
	}
	c := out.from[len(out.from)-1]
	var paths []string
	switch name {
	case "get-childitem", "gci", "ls", "dir":
		paths, out.names = children(c, in.names), nil
	case "get-item", "gi", "resolve-path", "rvpa", "convert-path", "cvpa":
		paths = pathArguments(c, in.names)
	case "join-path":
		paths = []string{strings.Join(c.Operands, "/")}
	case "where-object", "where", "?":
		for _, item := range in.names {
			if rest, everything := strings.CutSuffix(item.text, "/*"); everything {
				item.text = rest + "/" + placeholder
			}
			paths = append(paths, item.text)
		}
	case "sort-object", "sort", "select-object", "select", "foreach-object", "foreach", "%", "tee-object":
		out.names = in.names
	}
	for _, text := range paths {
		if w.spend(stepCost + len(text)) {
			out.names = append(out.names, word{text, c.Unknown, out.from})
		}
	}
	return out
}

// parameter returns the value of an option of c's whose name, perhaps cut short, is one of these.
func parameter(c *Command, names ...string) (string, bool) {
	for _, o := range c.options {
		if o.run == "" || o.run == o.name {
			given := strings.ToLower(o.name)
			if slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, given) }) {
				return o.value, true
			}
		}
	}
	return "", false
}

func pathArguments(c *Command, piped []word) (paths []string) {
	if named, ok := parameter(c, "-path", "-literalpath"); ok && !slices.Contains(c.Operands, named) {
		paths = append(paths, named)
	}
	for _, item := range piped {
		paths = append(paths, item.text)
	}
	return append(paths, c.Operands...)
}

// children names what Get-ChildItem finds, in the terms that [walker.find] uses.
func children(c *Command, piped []word) []string {
	roots, leaf := pathArguments(c, piped), "*"
	if glob, ok := parameter(c, "-filter", "-include"); ok {
		roots, leaf = slices.DeleteFunc(roots, func(root string) bool { return root == glob }), glob
	} else if len(roots) == 2 && isGlob(roots[1]) && !strings.Contains(roots[1], "/") {
		roots, leaf = roots[:1], roots[1]
	}
	if len(roots) == 0 {
		roots = []string{"."}
	}
	_, deep := parameter(c, "-recurse")
	for i, root := range roots {
		name := leaf
		if isGlob(path.Base(root)) && leaf == "*" {
			root, name = path.Dir(root), path.Base(root)
		}
		if deep && name != "*" {
			name = "**/" + name
		}
		roots[i] = strings.TrimSuffix(root, "/") + "/" + name
	}
	return roots
}
