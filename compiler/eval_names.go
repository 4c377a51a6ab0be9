package compiler

import "github.com/bdsl-lang/bdsl/lang"

// freeNames returns the symbols in n that evaluation could look up and that n does not bind, even
// in branches and functions that never run. Names of the library are among them; reserved words
// at the head of a list are not, and neither are the extra forms or anything inside them.
func (e *evaluator) freeNames(n *lang.Node) []*lang.Node {
	w := nameWalk{evaluator: e, bound: map[string]int{}}
	w.expression(n)
	return w.free
}

type nameWalk struct {
	*evaluator
	bound map[string]int
	free  []*lang.Node
}

func (w *nameWalk) expression(n *lang.Node) {
	if n.Kind == lang.Symbol && w.bound[n.Text] == 0 {
		w.free = append(w.free, n)
	}
	w.list(n.Items)
}

func (w *nameWalk) each(nodes []*lang.Node) {
	for _, n := range nodes {
		w.expression(n)
	}
}

func (w *nameWalk) within(names []*lang.Node, body *lang.Node) {
	for _, name := range names {
		w.bound[name.Text]++
	}
	w.expression(body)
	for _, name := range names {
		w.bound[name.Text]--
	}
}

func (w *nameWalk) list(items []*lang.Node) {
	if len(items) == 0 {
		return
	}
	head, args := items[0].Text, items[1:]
	switch {
	case items[0].Kind != lang.Symbol:
		w.each(items)
	case w.builtins.reserved[head] != nil:
		w.reserved(head, args)
	case w.forms[head] == nil || w.bound[head] > 0:
		w.each(items)
	}
}

// reserved walks what a reserved word evaluates. It passes over a malformed form, which evaluation reports.
func (w *nameWalk) reserved(head string, args []*lang.Node) {
	from := func(i int) []*lang.Node { return args[min(i, len(args)):] }
	switch head {
	case "quote", "effector":
	case "define", "feature":
		w.each(from(1))
	case "let":
		if len(args) == 3 {
			w.expression(args[1])
			w.within(args[:1], args[2])
		}
	case "lambda":
		if len(args) == 2 {
			w.within(args[0].Items, args[1])
		}
	case "cond", "mixture-measure":
		for _, pair := range args {
			if head == "cond" && pair.Head() == "else" {
				w.each(pair.Items[1:])
			} else {
				w.each(pair.Items)
			}
		}
	case "apply":
		if len(args) > 1 {
			w.list(args[:len(args)-1])
			w.expression(args[len(args)-1])
		}
	case "space":
		for _, arg := range from(1) {
			if args[0].Text != "finite" || arg.Kind != lang.Symbol {
				w.expression(arg)
			}
		}
	case "measure":
		w.each(args[:min(1, len(args))])
		w.each(from(2))
	case "kernel":
		w.each(args[:min(3, len(args))])
		w.each(from(5))
	default:
		w.each(args)
	}
}
