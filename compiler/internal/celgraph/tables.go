package celgraph

import (
	"fmt"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/bdsl-lang/bdsl/internal/pattern"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
)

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
