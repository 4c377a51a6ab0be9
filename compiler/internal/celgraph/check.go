package celgraph

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/checker"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/decls"
	"github.com/google/cel-go/common/types"

	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
)

// A unit is one checked expression, with what its names refer to.
type unit struct {
	*Compiler
	origin
	tree      *ast.AST
	params    []string
	variables map[string]*runtime.Node
	fragments map[string]*Fragment
	hoisted   map[int64]*runtime.Node // subexpressions that are nodes of their own
	indexed   map[int64]*runtime.Node // parts that the index may look into, as into a value with a name
}

func (c *Compiler) check(source *lang.Node, params []Param) (*unit, error) {
	parsed := c.parse(source)
	u := &unit{
		Compiler: c, origin: origin{source, parsed}, variables: map[string]*runtime.Node{}, fragments: map[string]*Fragment{},
		hoisted: map[int64]*runtime.Node{}, indexed: map[int64]*runtime.Node{},
	}
	if len(parsed.errors) > 0 {
		return nil, lang.Diagnostics{u.syntaxError(parsed.errors[0])}
	}
	var signature strings.Builder
	for _, p := range params {
		u.params = append(u.params, p.Name)
		fmt.Fprintln(&signature, p.Name, p.Type)
	}
	var failure error
	for _, m := range parsed.mentions {
		// Go on after a failure, so that every name is recorded as used.
		failure = cmp.Or(u.resolve(m, &signature), failure)
	}
	if failure != nil {
		return nil, failure
	}
	key := signature.String() + "\x00" + source.Text
	var cached bool
	if u.tree, cached = c.cache.checked.get(key); cached {
		c.units = append(c.units, u)
		return u, nil
	}
	env, err := u.declarations(params)
	if err != nil {
		return nil, lang.Diagnostics{lang.Errorf(source.Span, "cel", "%v", err)}
	}
	tree, problems := checker.Check(ast.Copy(parsed.tree), parsed.source, env)
	if len(problems.GetErrors()) > 0 {
		return nil, u.typeErrors(problems.GetErrors(), tree)
	}
	u.tree, c.units = pared(tree), append(c.units, u)
	c.cache.checked.put(key, u.tree)
	return u, nil
}

// pared leaves out of a checked tree, which a policy keeps, its copy of the places and what its names refer to.
func pared(tree *ast.AST) *ast.AST {
	calls := map[int64]*ast.ReferenceInfo{}
	for id, reference := range tree.ReferenceMap() {
		if len(reference.OverloadIDs) > 0 {
			calls[id] = reference
		}
	}
	return ast.NewCheckedAST(ast.NewAST(tree.Expr(), nil), tree.TypeMap(), calls)
}

// parse reads an expression so that the policy's fragments come before the library's functions, to which any release may add.
func (c *Compiler) parse(source *lang.Node) *syntax {
	parsed := c.cache.parser(source.Text)()
	var hidden []string
	for _, m := range parsed.library {
		if c.names.HasFragment(m.name, source.Span) {
			hidden = append(hidden, m.name)
		}
	}
	if hidden == nil {
		return parsed
	}
	return parse(source.Text, hidden)
}

// resolve looks a mention up, and writes its type to signature. It leaves unknown names to the checker.
func (u *unit) resolve(m mention, signature *strings.Builder) error {
	if m.called {
		name := strings.TrimSuffix(m.name, ownMark)
		f, err := u.names.Fragment(name, u.spanOf(m, name))
		if f != nil {
			u.fragments[m.name] = f
			fmt.Fprintln(signature, m.name, f.Params, f.Result)
		}
		return err
	}
	if slices.Contains(u.params, m.name) {
		return nil
	}
	names := []string{m.name}
	if m.field != "" {
		names = []string{m.name + "." + m.field, m.name}
	}
	for _, name := range names {
		node, err := u.names.Variable(name, u.spanOf(m, name))
		if err != nil {
			return err
		}
		if node != nil {
			u.variables[name] = node
			signature.WriteString(name + " " + celType(node).String() + "\n")
			return nil
		}
	}
	return nil
}

func celType(n *runtime.Node) *types.Type {
	if n.Type == runtime.SymbolType {
		return types.StringType
	}
	return n.Type
}

// library is the checker's view of every function, validated once.
var library = sync.OnceValues(func() (*checker.Env, error) {
	env, err := newChecker()
	if err != nil {
		return nil, err
	}
	if err := env.AddIdents(cellib.Env().Variables()...); err != nil {
		return nil, err
	}
	functions := slices.DeleteFunc(slices.Collect(maps.Values(cellib.Env().Functions())), (*decls.FunctionDecl).IsDeclarationDisabled)
	return env, env.AddFunctions(functions...)
})

func newChecker(options ...checker.Option) (*checker.Env, error) {
	return checker.NewEnv(cellib.Env().Container, cellib.Env().CELTypeProvider(), append(options, checker.CrossTypeNumericComparisons(true))...)
}

func (u *unit) declarations(params []Param) (*checker.Env, error) {
	base, err := library()
	if err != nil {
		return nil, err
	}
	env, err := newChecker(checker.ValidatedDeclarations(base))
	if err != nil {
		return nil, err
	}
	var variables []*decls.VariableDecl
	for _, p := range params {
		variables = append(variables, decls.NewVariable(p.Name, p.Type))
	}
	for name, node := range u.variables {
		variables = append(variables, decls.NewVariable(name, celType(node)))
	}
	for name, f := range u.fragments {
		var takes []*types.Type
		for _, p := range f.Params {
			takes = append(takes, p.Type)
		}
		function, err := decls.NewFunction(name, decls.Overload(name, takes, f.Result))
		if err == nil {
			err = env.AddFunctions(function)
		}
		if err != nil {
			return nil, err
		}
	}
	return env, env.AddIdents(variables...)
}

func (u *unit) isList(e ast.Expr) bool { return u.tree.GetType(e.ID()).Kind() == types.ListKind }
func (u *unit) isBool(e ast.Expr) bool { return u.tree.GetType(e.ID()).Kind() == types.BoolKind }
