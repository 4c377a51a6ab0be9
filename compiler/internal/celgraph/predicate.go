package celgraph

import (
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"

	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
)

// A predicate answers a test for one element, with a boolean or a failure. Its parts may give other values.
type predicate func(f *runtime.Frame, element ref.Val) runtime.Value

// predicate splits the body of a fragment with one parameter at its connectives, as lower does. A part that
// does not read the element is a node, which runs once however long the list, and the plainest need no CEL program.
func (f *Fragment) predicate(e ast.Expr, at lang.Span) (predicate, error) {
	u := f.body
	name, args := call(e)
	isBool := func(e ast.Expr) bool { return u.tree.GetType(e.ID()).Kind() == types.BoolKind }
	switch connective := !slices.ContainsFunc(args, func(e ast.Expr) bool { return !isBool(e) }); {
	case !isBool(e):
	case !reads(e, u.params[0]):
		node, err := u.lower(e)
		return reading(node), err
	case connective && name == operators.LogicalNot:
		p, err := f.predicate(args[0], at)
		return negated(p), err
	case connective && (name == operators.LogicalAnd || name == operators.LogicalOr):
		parts, err := f.predicates(args, at)
		return connected(name == operators.LogicalOr, parts[0], parts[1]), err
	case connective && name == operators.Conditional:
		parts, err := f.predicates(args, at)
		return chosen(parts[0], parts[1], parts[2]), err
	case f.Params[0].Type.Kind() == types.DynKind: // only cel-go checks types as it runs
	case len(args) == 1 && args[0].AsIdent() == u.params[0] && u.fragments[name] != nil:
		return u.fragments[name].predicate(u.fragments[name].body.tree.Expr(), at)
	default:
		if p := f.plainTest(e, at); p != nil {
			return p, nil
		}
	}
	program, err := u.plan(e)
	return running(&Fragment{Params: f.Params, program: program}, at), err
}

func (f *Fragment) predicates(list []ast.Expr, at lang.Span) (parts []predicate, err error) {
	parts = make([]predicate, len(list))
	for i := 0; i < len(list) && err == nil; i++ {
		parts[i], err = f.predicate(list[i], at)
	}
	return parts, err
}

// plainTest returns the predicate for a test that needs only the element's fields and the policy's tables, or else nil.
func (f *Fragment) plainTest(e ast.Expr, at lang.Span) predicate {
	name, args := call(e)
	if name != operators.Equals && name != operators.NotEquals && name != operators.Greater {
		return f.plainValue(e, at)
	}
	wanted := name == operators.Equals
	if text, ok := args[1].AsLiteral().(types.String); ok && name != operators.Greater {
		if field := f.field(args[0]); field != nil && field.Text != nil {
			return func(_ *runtime.Frame, element ref.Val) runtime.Value {
				return runtime.Bool((field.Text(element.Value()) == string(text)) == wanted)
			}
		}
	}
	if sized, of := call(args[0]); sized == overloads.Size && args[1].AsLiteral() == types.IntZero && f.body.isList(of[0]) {
		if list := f.plainValue(of[0], at); list != nil {
			return func(frame *runtime.Frame, element ref.Val) runtime.Value {
				v := list(frame, element)
				if v.Failed() {
					return v
				}
				return runtime.Bool((v.Ref.(traits.Sizer).Size() == types.IntZero) == wanted)
			}
		}
	}
	return nil
}

// plainValue returns how to get a value by nothing but the element's fields, other nodes and the library; or else nil.
func (f *Fragment) plainValue(e ast.Expr, at lang.Span) predicate {
	u := f.body
	if e.AsIdent() == u.params[0] {
		return func(_ *runtime.Frame, element ref.Val) runtime.Value { return runtime.Value{Ref: element} }
	} else if field := f.field(e); field != nil {
		return func(_ *runtime.Frame, element ref.Val) runtime.Value {
			return runtime.Value{Ref: field.Get(element.Value())}
		}
	} else if node := u.variable(e, u.params); node != nil {
		return reading(node)
	}
	name, args := call(e)
	var apply func(...ref.Val) ref.Val
	switch table, _ := u.prepare(e, u.params); {
	case table.Call != nil:
		apply, args = table.Call, args[:len(args)-1]
	case name == operators.Add && u.isList(args[0]) && u.isList(args[1]):
		apply = func(lists ...ref.Val) ref.Val { return lists[0].(traits.Lister).Add(lists[1]) }
	case u.exactFunction(e) != nil:
		apply = u.exactFunction(e).Call
	}
	if apply == nil {
		return nil
	}
	var parts []predicate
	for _, arg := range args {
		part := f.plainValue(arg, at)
		if part == nil {
			return nil
		}
		parts = append(parts, part)
	}
	return applying(apply, parts, u.elementwise(e, bindings{}.with(u.params[0], nil)), at)
}

// field returns the field of the element that e selects, or nil.
func (f *Fragment) field(e ast.Expr) *cellib.Field {
	operand, key, _ := entryOf(e)
	if object := cellib.ObjectOf(f.Params[0].Type); object != nil && operand != nil && operand.AsIdent() == f.Params[0].Name {
		if field := object.Field(key); field != nil && field.Known == nil { // a fact can fail, and then needs its place
			return field
		}
	}
	return nil
}

// reads reports whether e mentions a name, even one that it binds again.
func reads(e ast.Expr, name string) (found bool) {
	children(e, nil, func(child ast.Expr, _ []string) { found = found || reads(child, name) })
	return found || e.AsIdent() == name
}

func reading(node *runtime.Node) predicate {
	return func(f *runtime.Frame, _ ref.Val) runtime.Value { return f.Eval(node) }
}

// applying calls a function. If it is skippable, the empty list gives the empty list.
func applying(function func(...ref.Val) ref.Val, parts []predicate, skippable bool, at lang.Span) predicate {
	return func(f *runtime.Frame, element ref.Val) runtime.Value {
		args, mark := f.Push(len(parts))
		defer f.Pop(mark)
		for i, part := range parts {
			v := part(f, element)
			if v.Failed() || skippable && i == 0 && v.Ref == cellib.Empty {
				return v
			}
			args[i] = v.CEL()
		}
		v, err := cellib.Call(f.Deadline, cellib.Reading, function, args)
		if failure, failed := v.(*types.Err); failed {
			err = failure
		}
		if err != nil {
			return runtime.Fail(at, "%v", err)
		}
		return runtime.FromCEL(v)
	}
}

func running(body *Fragment, at lang.Span) predicate {
	return func(f *runtime.Frame, element ref.Val) runtime.Value {
		args, mark := f.Push(1)
		defer f.Pop(mark)
		args[0] = element
		v := runtime.FromCEL(body.Call(f, args))
		if _, ok := v.Ref.(types.Bool); !ok && !v.Failed() {
			return runtime.Fail(at, "got %s, want bool", v.CEL().Type().TypeName())
		}
		return v
	}
}

func negated(p predicate) predicate {
	return func(f *runtime.Frame, element ref.Val) runtime.Value {
		v := p(f, element)
		if v.Failed() {
			return v
		}
		return runtime.Bool(!v.True())
	}
}

// connected is [either] for predicates.
func connected(decisive bool, left, right predicate) predicate {
	return func(f *runtime.Frame, element ref.Val) runtime.Value {
		l := left(f, element)
		if !l.Failed() && l.True() == decisive {
			return l
		}
		if r := right(f, element); !l.Failed() || !r.Failed() && r.True() == decisive {
			return r
		}
		return l
	}
}

// chosen is [choose] for predicates.
func chosen(condition, then, otherwise predicate) predicate {
	return func(f *runtime.Frame, element ref.Val) runtime.Value {
		switch v := condition(f, element); {
		case v.Failed():
			return v
		case v.True():
			return then(f, element)
		}
		return otherwise(f, element)
	}
}
