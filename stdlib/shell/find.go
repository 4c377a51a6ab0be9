package shell

import (
	"path"
	"slices"
	"strings"
)

// find has a grammar of its own. Its Operands become the paths that it finds: ROOT/* for
// everything, ROOT/**/GLOB for a test of the name, and ROOT/**/{} for any other test.
func (w *walker) find(c *Command, args []word, out stream) stream {
	for len(args) > 0 && isOption(args[0].text) && strings.Trim(args[0].text, "-HLPEXdsxfDO0123") == "" {
		if args[0].text == "-D" && len(args) > 1 {
			args = args[1:]
		}
		args = args[1:]
	}
	end := slices.IndexFunc(args, func(x word) bool { return isOption(x.text) || x.text == "(" || x.text == "!" })
	if end < 0 {
		end = len(args)
	}
	roots := args[:end]
	if len(roots) == 0 {
		roots = []word{{text: "."}}
	}
	leaves, actions := findExpression(c, args[end:])
	for _, root := range roots {
		for _, leaf := range leaves {
			if !w.spend(stepCost + len(root.text) + len(leaf)) {
				return out
			}
			found := word{path.Join(root.text, leaf), root.unknown, out.from}
			out.names, c.Operands = append(out.names, found), append(c.Operands, found.text)
		}
	}
	if usage := w.manual.lookup(c.Name).choose(c); usage != nil {
		arguments := usage.assign(out.names, nil)
		for _, o := range c.options {
			if as, ok := usage.options[o.name]; ok {
				arguments = append(arguments, argument{word: word{text: o.value}, role: as.role})
			}
		}
		w.apply(c, arguments)
	}
	for _, action := range actions {
		c.Wraps = true
		inner := w.inside(c, false, func() stream {
			start := func(args []word) stream { return w.run(args, stream{}) }
			if !slices.ContainsFunc(action, func(x word) bool { return strings.Contains(x.text, placeholder) }) {
				return start(action)
			}
			return w.batches(action, filling{marker: placeholder}, out.names, start)
		})
		out.from = w.union(inner.from, out.from)
	}
	return out
}

// findExpression notes find's options in c, and returns what it looks for and the commands that it runs.
func findExpression(c *Command, args []word) (leaves []string, actions [][]word) {
	filtered, negated := false, false
	for i := 0; i < len(args); i++ {
		o := option{name: args[i].text}
		if i+1 < len(args) {
			o.value = args[i+1].text
		}
		switch o.name {
		case "-exec", "-execdir", "-ok", "-okdir":
			start := i + 1
			for i < len(args) && args[i].text != ";" && (args[i].text != "+" || args[i-1].text != placeholder) {
				i++
			}
			actions = append(actions, args[start:i])
		case "-name", "-iname":
			if i++; !negated && (i+1 >= len(args) || args[i+1].text != "-prune") {
				if o.value == "*" {
					leaves = append(leaves, "*")
				} else {
					leaves = append(leaves, "**/"+o.value)
				}
			}
		case "-type", "-depth", "-mindepth", "-maxdepth", "-xdev", "-mount", "-delete", "-print", "-print0", "-follow", "-not",
			"-d", "-true", "-a", "-and", "-ls", "-noleaf", "-ignore_readdir_race":
		case "-path", "-ipath", "-wholename", "-regex", "-iregex", "-lname", "-newer", "-perm", "-size",
			"-mtime", "-atime", "-ctime", "-mmin", "-amin", "-cmin", "-user", "-group":
			i, filtered = i+1, true
		case "-printf":
			i++
		default:
			filtered = filtered || isOption(o.name)
		}
		if negated = o.name == "!" || o.name == "-not"; isOption(o.name) {
			c.options = append(c.options, o)
		}
	}
	switch {
	case len(leaves) > 0:
		return leaves, actions
	case filtered:
		return []string{"**/" + placeholder}, actions
	}
	return []string{"*"}, actions
}
