package celgraph

import (
	"fmt"
	"slices"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/interpreter"

	"github.com/bdsl-lang/bdsl/internal/pattern"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
)

type step = interpreter.InterpretableV2

// A program is an expression that cel-go runs. Most never run, so each is planned on first use.
type program struct {
	origin
	planned func() (cel.Program, error)
}

// run evaluates the program, and gives an error its place in the policy.
func (p *program) run(frame *interpreter.ExecutionFrame) ref.Val {
	planned, err := p.planned()
	var v ref.Val
	if err == nil {
		v, _, err = planned.Eval(frame)
	}
	if v == nil {
		return runtime.Fail(p.source.Span, "%v", err).Ref
	}
	if failure, failed := v.(*types.Err); failed && runtime.FromCEL(v).Fault().Place == nil {
		return runtime.Fail(p.place(failure.NodeID()), "%v", failure).Ref
	}
	return v
}

// plan binds e's variables, fragments and tables, and reports those that are bad.
func (u *unit) plan(e ast.Expr) (*program, error) {
	replacements, meters := map[int64]func(step) step{}, map[int64]weigher{}
	var problems lang.Diagnostics
	var bind func(ast.Expr, []string)
	bind = func(e ast.Expr, locals []string) {
		replace, problem := u.replacement(e, locals)
		if problem != nil {
			problems = append(problems, problem)
		}
		children(e, locals, bind)
		if replace != nil {
			replacements[e.ID()] = replace
			return
		}
		parts, weigh := u.metered(e, locals)
		for _, part := range parts {
			meters[part.ID()] = weigh
		}
	}
	if bind(e, u.params); problems != nil {
		return nil, problems
	}
	tree := ast.NewCheckedAST(ast.NewAST(e, u.tree.SourceInfo()), u.tree.TypeMap(), u.tree.ReferenceMap())
	return &program{u.origin, sync.OnceValues(func() (cel.Program, error) { return assemble(tree, replacements, meters) })}, nil
}

func assemble(tree *ast.AST, replacements map[int64]func(step) step, meters map[int64]weigher) (cel.Program, error) {
	decorate := func(planned step) (step, error) {
		id := planned.ID()
		if replace := replacements[id]; replace != nil {
			// cel-go shows an id again when it wraps a step to select from it, and needs that wrapper back.
			delete(replacements, id)
			planned = replace(planned)
		}
		if weigh := meters[id]; weigh != nil {
			planned = metering(planned, weigh)
		}
		return planned, nil
	}
	return cellib.Env().PlanProgram(tree, cel.CustomDecoratorV2(decorate), cel.EvalOptions(cel.OptOptimize))
}

// replacement returns what to do in place of cel-go's plan for e, or nil.
func (u *unit) replacement(e ast.Expr, locals []string) (func(step) step, *lang.Diagnostic) {
	if node := u.variable(e, locals); node != nil {
		return func(step) step { return &read{e.ID(), node} }, nil
	}
	name, args := call(e)
	if name == "" {
		return nil, nil
	}
	if f := u.fragments[name]; f != nil {
		return calling(len(args), f.call), nil
	}
	prepared, problem := u.prepare(e, locals)
	switch {
	case problem != nil:
		return nil, problem
	case prepared.Call != nil:
		return timed(len(args)-1, cellib.Reading, prepared.Call), nil
	case cellib.Dear(name) != nil:
		return timed(len(args), cellib.Dear(name), cellib.Quicken(name, implementation(name))), nil
	case slices.ContainsFunc(u.tree.GetOverloadIDs(e.ID()), func(id string) bool { return cellib.Functions()[id] != nil }):
		return timed(len(args), cellib.Reading, implementation(name)), nil
	}
	return nil, nil
}

// prepare compiles the last argument of a call to matches, or to a function that takes a table.
func (u *unit) prepare(e ast.Expr, locals []string) (cellib.Prepared, *lang.Diagnostic) {
	name, args := call(e)
	function := u.libraryFunction(e)
	if name == overloads.Matches && len(args) == 2 {
		function = &cellib.Function{Prepare: prepareMatch}
	}
	if function == nil || function.Prepare == nil {
		return cellib.Prepared{}, nil
	}
	last := args[len(args)-1]
	node, table := u.constant(last, locals)
	if node == nil && name == overloads.Matches {
		return cellib.Prepared{}, nil
	} else if node == nil {
		return cellib.Prepared{}, lang.Errorf(u.place(last.ID()), "not-constant", "the last argument of %s must be known when the policy is compiled", name)
	}
	key := fmt.Sprint(u.tree.GetOverloadIDs(e.ID()), u.fingerprint(node, table))
	if prepared, ok := u.cache.tables.get(key); ok {
		return prepared, nil
	}
	prepared, err := function.Prepare(table)
	if err != nil && name == overloads.Matches {
		return prepared, lang.Errorf(u.place(last.ID()), "bad-regex", "%v", err)
	} else if err != nil {
		return cellib.Prepared{}, lang.Errorf(u.place(last.ID()), "bad-table", "%v", err)
	}
	u.cache.tables.put(key, prepared)
	return prepared, nil
}

// libraryFunction returns the function of cellib that e certainly calls, or nil.
func (u *unit) libraryFunction(e ast.Expr) *cellib.Function {
	if ids := u.tree.GetOverloadIDs(e.ID()); len(ids) == 1 {
		return cellib.Functions()[ids[0]]
	}
	return nil
}

// fingerprint identifies a constant from one compilation to the next.
func (c *Compiler) fingerprint(node *runtime.Node, value ref.Val) uint64 {
	if _, done := c.fingerprints[node]; !done {
		c.fingerprints[node] = cellib.Hasher(0).Hash(value)
	}
	return c.fingerprints[node]
}

func prepareMatch(expression ref.Val) (cellib.Prepared, error) {
	regex, err := pattern.Compile(cellib.String(expression))
	if err != nil {
		return cellib.Prepared{}, err
	}
	return cellib.Prepared{Call: func(args ...ref.Val) ref.Val {
		text, ok := args[0].(types.String)
		if !ok {
			return types.NewErr("matches takes a string, not a %s", args[0].Type().TypeName())
		}
		return types.Bool(regex.MatchString(string(text)))
	}}, nil
}

// constant returns e's node and value, if those are known without an event.
func (u *unit) constant(e ast.Expr, locals []string) (*runtime.Node, ref.Val) {
	if !u.isConstant(e, locals) {
		return nil, nil
	}
	if node, err := u.lower(e); err == nil {
		if v, known := node.Constant(); known {
			return node, v.CEL()
		}
	}
	return nil, nil
}
