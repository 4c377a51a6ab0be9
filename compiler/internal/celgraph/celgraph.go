// Package celgraph compiles the CEL in a policy into nodes of its decision graph.
//
// cel-go parses and checks every expression, and provides its functions. This package turns it into
// closures (plan.go), and adds the means to run few of them.
//
// An expression is split at its outer &&, ||, !, ?: and library calls into nodes, which rules share.
// Each remaining piece gets a guard, which answers no, yes or maybe from the literals that
// the piece compares its inputs with (guard.go), and only "maybe" runs CEL. The literals of the
// whole policy are looked up together, once an event for each input (probe.go), and those that
// are found select the few rules worth evaluating (selector.go).
package celgraph

import (
	"strings"

	"github.com/google/cel-go/common/types"

	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
)

// A Resolver knows the policy's names. It returns nil for a name that does not exist.
type Resolver interface {
	// Variable looks up a name such as "profile", "call.kind" or "dials['patience']".
	Variable(name string, at lang.Span) (*runtime.Node, error)
	Fragment(name string, at lang.Span) (*Fragment, error)
	HasFragment(name string, at lang.Span) bool
	// Names lists the variables and fragments, as suggestions for an unknown name.
	Names(unknown string) []string
}

// A Compiler adds the CEL of one policy to its graph.
type Compiler struct {
	graph *runtime.Graph
	names Resolver
	cache *Cache

	guards       map[*runtime.Node]*guard
	sources      map[*runtime.Node]source
	probes       map[string]*probe
	fingerprints map[*runtime.Node]uint64
	wells        map[*runtime.Node][]*runtime.Node // see drawnFrom
	eager        map[*runtime.Node]bool            // a rule ranges over it or over what it leads to, so it is not worth sparing
	units        []*unit
	met          map[string]bool // the shapes of the parts so far
	makers       map[*runtime.Node]source
	loans        Loans
	ranges       map[*unit]*runtime.Node // the list whose elements a test is given
}

// New returns a compiler. Call Finish before evaluating anything that depends on an event.
func New(graph *runtime.Graph, names Resolver, cache *Cache) *Compiler {
	return &Compiler{
		graph: graph, names: names, cache: cache,
		guards: map[*runtime.Node]*guard{}, sources: map[*runtime.Node]source{},
		probes: map[string]*probe{}, fingerprints: map[*runtime.Node]uint64{}, ranges: map[*unit]*runtime.Node{},
		wells: map[*runtime.Node][]*runtime.Node{}, eager: map[*runtime.Node]bool{}, met: map[string]bool{},
		makers: map[*runtime.Node]source{},
	}
}

// Expression compiles the CEL in source. An error is a [lang.Diagnostics], or the resolver's.
func (c *Compiler) Expression(source *lang.Node) (*runtime.Node, error) {
	u, err := c.check(source, nil)
	if err != nil {
		return nil, err
	}
	node, err := u.lower(u.tree.Expr())
	if err == nil {
		u.draw(node, u.tree.Expr())
	}
	return node, err
}

const maxCalls = 1000

// A Param is a parameter of a fragment.
type Param struct {
	Name string
	Type *types.Type
}

// A Fragment is a CEL function that the policy defines.
type Fragment struct {
	Params []Param
	Result *types.Type

	calls   int // of fragments, that one call to it can make
	body    *unit
	program *program
	node    *runtime.Node // stands for the fragment among the arguments of its callers
}

// Fragment compiles a function.
func (c *Compiler) Fragment(name string, params []Param, body *lang.Node) (*Fragment, error) {
	u, err := c.check(body, params)
	if err != nil {
		return nil, err
	}
	calls := 1
	for _, m := range u.syntax.mentions {
		if f := u.fragments[m.name]; f != nil && m.called {
			calls += f.calls
		}
	}
	if calls > maxCalls {
		return nil, lang.Diagnostics{lang.Errorf(body.Span, "limit", "this fragment is too large: it leads to more than %d calls of others", maxCalls)}
	}
	root := u.tree.Expr()
	program, err := u.plan(root, u.params...)
	if err != nil {
		return nil, err
	}
	result := u.tree.GetType(root.ID())
	form := u.shape(root)
	uncalled := func(*runtime.Frame) runtime.Value { return runtime.Fail(body.Span, "%s is a function", name) }
	node := c.graph.Add("fragment "+name+": "+form.text, result, uncalled, form.args...)
	c.sources[node] = source{u, root}
	return &Fragment{Params: params, Result: result, calls: calls, body: u, program: program, node: node}, nil
}

// Finish completes the index once every expression has been compiled.
func (c *Compiler) Finish() {
	c.names, c.cache, c.units, c.ranges, c.met = nil, nil, nil, nil, nil // a policy keeps c, and must not keep these
	c.makers, c.loans = nil, nil
	for _, p := range c.probes {
		p.finish()
	}
}

// String returns the fragment's signature.
func (f *Fragment) String() string {
	params := make([]string, len(f.Params))
	for i, p := range f.Params {
		params[i] = p.Name + " " + p.Type.String()
	}
	return "(" + strings.Join(params, ", ") + ") " + f.Result.String()
}
