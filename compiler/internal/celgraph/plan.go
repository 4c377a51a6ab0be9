package celgraph

import (
	"slices"
	"sync/atomic"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
)

// A term evaluates an expression. Each parameter and each variable of a loop has its own place in locals.
//
// cel-go's interpreter would look every name up as it runs, and cannot be stopped within a slow function.
// So the structure of an expression becomes closures here, and its functions and values remain cel-go's.
// A test holds the two to the same results.
type term func(f *runtime.Frame, locals []ref.Val) ref.Val

// A program is a whole expression, or the body of a fragment.
type program struct {
	body   term
	locals int // the parameters come first
	source lang.Span
}

// run evaluates the program. A function that panics fails this expression alone, so a stricter rule is still found.
func (p *program) run(f *runtime.Frame, args ...ref.Val) (v ref.Val) {
	locals, mark := f.Push(p.locals)
	defer func() {
		if f.Pop(mark); v == nil {
			f.Vary() // as the nodes that were under way may have
			v = runtime.Fail(p.source, "internal error: %v", recover()).Ref
		}
	}()
	copy(locals, args)
	return p.body(f, locals)
}

// A planner turns one expression into a program.
type planner struct {
	*unit
	root     ast.Expr
	scope    []string // the names of the locals that can be seen, innermost last
	reads    []term   // of each of those
	locals   int
	varying  int // how many terms so far read something that is not a constant
	problems lang.Diagnostics
}

// plan binds e's variables, fragments and tables, and reports those that are bad.
func (u *unit) plan(e ast.Expr, params ...string) (*program, error) {
	p := &planner{unit: u, root: e}
	for _, name := range params {
		p.declare(name)
	}
	body := p.term(e)
	if p.problems != nil {
		return nil, p.problems
	}
	return &program{body, p.locals, u.source.Span}, nil
}

// declare brings a local into scope, and returns its place.
func (p *planner) declare(name string) int {
	place := p.locals
	p.locals++
	p.scope, p.reads = append(p.scope, name), append(p.reads, local(place))
	return place
}

func local(place int) term {
	return func(_ *runtime.Frame, locals []ref.Val) ref.Val { return locals[place] }
}

// forget takes the latest locals out of scope.
func (p *planner) forget(count int) {
	p.scope, p.reads = p.scope[:len(p.scope)-count], p.reads[:len(p.reads)-count]
}

func (p *planner) terms(list []ast.Expr) []term {
	terms := make([]term, len(list))
	for i, e := range list {
		terms[i] = p.term(e)
	}
	return terms
}

func (p *planner) term(e ast.Expr) term {
	if node := p.variable(e, p.scope); node != nil {
		return p.read(node)
	} else if t := p.shared(e); t != nil {
		return t
	}
	var t term
	before := p.varying
	switch e.Kind() {
	case ast.LiteralKind:
		return fixed(e.AsLiteral())
	case ast.IdentKind:
		return p.name(e)
	case ast.ComprehensionKind:
		t = p.loop(e)
	case ast.SelectKind:
		t = p.selection(e)
	case ast.CallKind:
		t = p.call(e)
	case ast.ListKind:
		t = p.list(e)
	case ast.MapKind:
		t = p.table(e)
	default: // a message, of which the checker lets no field be set
		return fixed(p.site(e).placed(cellib.Env().CELTypeProvider().NewValue(e.AsStruct().TypeName(), nil)))
	}
	if p.varying == before && !p.graph.Naive {
		return once(t)
	}
	return t
}

func (p *planner) read(node *runtime.Node) term {
	if v, known := node.Constant(); known {
		return fixed(v.CEL())
	}
	p.varying++
	return reading(node)
}

// name plans a local, or the name of a type.
func (p *planner) name(e ast.Expr) term {
	for i, name := range slices.Backward(p.scope) {
		if name == e.AsIdent() {
			p.varying++
			return p.reads[i]
		}
	}
	v, found := cellib.Env().CELTypeProvider().FindIdent(e.AsIdent())
	if !found {
		v = p.site(e).fail("%s has no value", e.AsIdent())
	}
	return fixed(v)
}

func fixed(v ref.Val) term { return func(*runtime.Frame, []ref.Val) ref.Val { return v } }

func reading(node *runtime.Node) term {
	return func(f *runtime.Frame, _ []ref.Val) ref.Val { return f.Eval(node).CEL() }
}

// longList is the length from which a set is quicker to search.
const longList = 8

// once keeps the value of a constant term. It waits until that is needed, since a branch not taken may fail or be slow.
func once(t term) term {
	var kept atomic.Pointer[ref.Val]
	return func(f *runtime.Frame, locals []ref.Val) ref.Val {
		if v := kept.Load(); v != nil {
			return *v
		}
		v := t(f, locals)
		if texts, _ := cellib.Texts(v); len(texts) >= longList {
			v = cellib.Set(texts)
		}
		if !failed(v) {
			kept.Store(new(v))
		}
		return v
	}
}

// evaluate puts the value of each term into values, and returns the first failure or nil.
func evaluate(f *runtime.Frame, locals []ref.Val, terms []term, values []ref.Val) ref.Val {
	for i, t := range terms {
		if values[i] = t(f, locals); failed(values[i]) {
			return values[i]
		}
	}
	return nil
}

func failed(v ref.Val) bool {
	_, is := v.(*types.Err)
	return is
}

// A site is where in the policy a term fails. It is worked out only then.
type site func() lang.Span

func (u *unit) site(e ast.Expr) site {
	origin, id := u.origin, e.ID()
	return func() lang.Span { return origin.place(id) }
}

func siteOf(span lang.Span) site { return func() lang.Span { return span } }

func (s site) fail(format string, args ...any) ref.Val { return runtime.Fail(s(), format, args...).Ref }

func (s site) late() ref.Val { return s.fail("%v", runtime.ErrLate) }

// placed returns v, which if it is a failure without a place gets this one.
func (s site) placed(v ref.Val) ref.Val {
	if failed(v) && runtime.FromCEL(v).Fault().Place == nil {
		return s.fail("%v", v)
	}
	return v
}

// unfit is the result of an operator that cannot take v.
func (s site) unfit(v ref.Val) ref.Val { return s.placed(types.MaybeNoSuchOverloadErr(v)) }
