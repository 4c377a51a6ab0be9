package compiler

import (
	"slices"

	"github.com/bdsl-lang/bdsl/compiler/partial"
	"github.com/bdsl-lang/bdsl/lang"
)

// Each form gets its arguments unevaluated, and already counted against its usage.

func (e *evaluator) defineForm([]*lang.Node, *scope) partial.Value {
	e.machine.Reject("syntax", "define belongs at the top level; use let here")
	return nil
}

func (e *evaluator) letForm(args []*lang.Node, s *scope) partial.Value {
	name := e.symbol(args[0], "the name that let binds")
	return e.value(args[2], s.bind(name, e.value(args[1], s)))
}

func (e *evaluator) lambdaForm(args []*lang.Node, s *scope) partial.Value {
	if args[0].Kind != lang.List {
		e.reject(args[0], "syntax", "a lambda's parameters go in a list: (lambda (x y) body)")
	}
	parameters, body := make([]string, len(args[0].Items)), args[1]
	e.machine.Charge(len(parameters))
	for i, parameter := range args[0].Items {
		parameters[i] = e.symbol(parameter, "a parameter")
	}
	return partial.Lambda(len(parameters), func(_ *partial.Machine, values partial.List) partial.Value {
		inner := s
		for i, name := range parameters {
			inner = inner.bind(name, values[i])
		}
		return e.value(body, inner)
	})
}

func (e *evaluator) ifForm(args []*lang.Node, s *scope) partial.Value {
	switch test := e.value(args[0], s); test {
	case true:
		return e.value(args[1], s)
	case false:
		return e.value(args[2], s)
	default:
		return e.machine.If(test,
			func() partial.Value { return e.value(args[1], s) },
			func() partial.Value { return e.value(args[2], s) })
	}
}

func (e *evaluator) condForm(clauses []*lang.Node, s *scope) partial.Value {
	e.machine.Charge(len(clauses) / 8)
	for _, clause := range clauses {
		if len(clause.Items) != 2 {
			e.reject(clause, "syntax", "a clause of cond is written (test value)")
		}
	}
	return e.machine.Find(len(clauses),
		func(i int) partial.Value {
			if clauses[i].Head() == "else" {
				return true
			}
			return e.value(clauses[i].Items[0], s)
		},
		func(i int) partial.Value { return e.value(clauses[i].Items[1], s) },
		func() partial.Value { e.machine.Fail("no clause of cond is true, and there is no else"); return nil })
}

func (e *evaluator) doForm(args []*lang.Node, s *scope) partial.Value {
	var last partial.Value
	for _, v := range e.values(args, s) {
		last = e.machine.After(last, v)
	}
	return last
}

func (e *evaluator) quoteForm(args []*lang.Node, _ *scope) partial.Value { return e.literal(args[0]) }

// applyForm evaluates (head a... x0 x1 ...), in which each x is a node that stands for a value.
func (e *evaluator) applyForm(args []*lang.Node, s *scope) partial.Value {
	at := e.machine.At
	return e.machine.Each(e.value(args[len(args)-1], s), func(last partial.Value) partial.Value {
		xs, ok := last.(partial.List)
		if !ok {
			e.machine.Reject("type", "the last argument of apply must be a list, not %s", partial.Describe(last))
		}
		e.machine.Charge(10 * len(xs))
		whole := &lang.Node{Kind: lang.List, Span: at, Items: slices.Clone(args[:len(args)-1])}
		for _, x := range xs {
			stand := &lang.Node{Kind: lang.Bad, Span: at}
			e.spliced[stand] = x
			whole.Items = append(whole.Items, stand)
		}
		return e.value(whole, s)
	})
}

func (e *evaluator) effectorForm(args []*lang.Node, _ *scope) partial.Value {
	effector := &partial.Effector{Name: e.symbol(args[0], "an effector's name")}
	for _, clause := range args[1:] {
		if clause.Head() != "parameters" {
			e.reject(clause, "syntax", "expected (parameters (name type)...)")
		}
		e.machine.Charge(len(clause.Items))
		for _, p := range clause.Items[1:] {
			if len(p.Items) != 2 {
				e.reject(p, "syntax", "a parameter is written (name type)")
			}
			effector.Parameters = append(effector.Parameters, partial.Parameter{Name: e.symbol(p.Items[0], "a parameter"), Type: p.Items[1].Source()})
		}
	}
	return effector
}

func (e *evaluator) featureForm(args []*lang.Node, s *scope) partial.Value {
	return e.machine.Feature(e.symbol(args[0], "a feature's name"), e.value(args[1], s))
}

func (e *evaluator) spaceForm(args []*lang.Node, s *scope) partial.Value {
	kind := e.variant(args[0], "kind of space", e.builtins.spaces)
	values := make(partial.List, len(args)-1)
	for i, arg := range args[1:] {
		if kind.Name == "finite" && arg.Kind == lang.Symbol {
			e.machine.Charge(1)
			values[i] = e.literal(arg)
		} else {
			values[i] = e.value(arg, s)
		}
	}
	return e.machine.Apply(kind, values...)
}

func (e *evaluator) measureForm(args []*lang.Node, s *scope) partial.Value {
	space := e.value(args[0], s)
	kind := e.variant(args[1], "kind of measure", e.builtins.measures)
	return e.machine.Apply(kind, append(partial.List{space}, e.values(args[2:], s)...)...)
}

func (e *evaluator) mixtureForm(args []*lang.Node, s *scope) partial.Value {
	pairs := make(partial.List, len(args))
	for i, pair := range args {
		switch {
		case pair.Kind == lang.Bad:
			pairs[i] = e.literal(pair)
		case len(pair.Items) == 2:
			pairs[i] = e.values(pair.Items, s)
		default:
			e.reject(pair, "syntax", "a component is written (weight measure)")
		}
	}
	return e.machine.Mixture(pairs)
}

func (e *evaluator) kernelForm(args []*lang.Node, s *scope) partial.Value {
	parts := e.values(args[:3], s)
	var family partial.Value
	if len(args) > 3 {
		if len(args) == 4 || e.symbol(args[3], "what follows the generator") != "family" {
			e.reject(args[3], "syntax", "expected :family and its name")
		}
		family = e.machine.Apply(e.variant(args[4], "family", e.builtins.families), e.values(args[5:], s)...)
	}
	return e.machine.Kernel(parts[0], parts[1], parts[2], family)
}

// symbol returns the name that n spells, or that apply has put there.
func (e *evaluator) symbol(n *lang.Node, role string) string {
	if n.Kind == lang.Symbol {
		return n.Text
	}
	name, ok := e.spliced[n].(partial.Symbol)
	if !ok {
		e.reject(n, "syntax", "%s must be a symbol", role)
	}
	return string(name)
}

// variant returns the variant that a tag names.
func (e *evaluator) variant(tag *lang.Node, role string, variants []partial.Variant) partial.Variant {
	name := e.symbol(tag, "the "+role)
	if i := slices.IndexFunc(variants, func(v partial.Variant) bool { return v.Name == name }); i >= 0 {
		return variants[i]
	}
	var names []string
	for _, v := range variants {
		names = append(names, v.Name)
	}
	e.machine.Abort(lang.Errorf(tag.Span, "unknown-name", "unknown %s %q", role, name).Suggest(name, names))
	return nil
}
