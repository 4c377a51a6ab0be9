package compiler

import (
	"maps"
	"slices"
	"sort"

	"github.com/bdsl-lang/bdsl/compiler/partial"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
)

// An evaluator is the partial evaluator: it folds what is known and lowers the rest to a graph.
type evaluator struct {
	// global resolves a policy's top level: after lexical scope and before the library.
	global func(name *lang.Node) (v partial.Value, found bool, err error)
	// names lists what global can resolve, for suggestions.
	names func(unknown string) []string
	// forms are extra forms. Any binding of the word wins over them.
	forms map[string]func(n *lang.Node, s *scope) (partial.Value, error)
	// cel evaluates an expression between backticks.
	cel func(n *lang.Node) (partial.Value, error)

	machine  *partial.Machine
	builtins *builtins
	library  map[string]partial.Value
	defined  map[string][]version         // a script's definitions, oldest first
	spliced  map[*lang.Node]partial.Value // the values that apply is passing to a form

	comparisons []comparison // of nodes with words, which a policy checks once it knows what each node can be
}

// A version is one of the values that a script has given to a name.
type version struct {
	number int // counts the script's definitions from 1
	value  partial.Value
}

// A scope is a chain of lexical bindings. The nil scope is a policy's top level.
type scope struct {
	name  string
	value partial.Value
	outer *scope

	visible   int32 // how many of a script's definitions were made before this scope
	inLibrary bool
}

func (s *scope) bind(name string, v partial.Value) *scope {
	inner := &scope{name: name, value: v, outer: s}
	if s != nil {
		inner.visible, inner.inLibrary = s.visible, s.inLibrary
	}
	return inner
}

func (s *scope) isUsers() bool { return s == nil || !s.inLibrary }

// newEvaluator returns an evaluator that adds to g, with the prelude loaded.
func newEvaluator(g *runtime.Graph) *evaluator {
	e := &evaluator{
		machine:  &partial.Machine{Graph: g},
		builtins: loadBuiltins(),
		library:  map[string]partial.Value{},
		defined:  map[string][]version{},
		spliced:  map[*lang.Node]partial.Value{},
	}
	e.forms = map[string]func(*lang.Node, *scope) (partial.Value, error){caseWord.Name: e.caseForm}
	for _, f := range partial.Primitives() {
		e.library[f.Name] = f
	}
	for _, define := range e.builtins.prelude.Forms {
		v, err := e.eval(define.Items[2], &scope{inLibrary: true})
		if err != nil {
			panic(err) // the prelude is embedded, so every test meets this
		}
		e.library[define.Items[1].Text] = v
	}
	return e
}

// eval evaluates n. An error is a *lang.Diagnostic, or whatever a hook returned.
func (e *evaluator) eval(n *lang.Node, s *scope) (partial.Value, error) {
	return e.machine.Run(func() partial.Value {
		e.machine.At = n.Span
		return e.value(n, s)
	})
}

// value is eval inside a run of the machine, which carries the errors.
func (e *evaluator) value(n *lang.Node, s *scope) partial.Value {
	m := e.machine
	m.Charge(1)
	switch n.Kind {
	case lang.Symbol:
		v, found := e.resolve(n, s)
		if !found {
			m.Abort(e.unknown(n, s))
		}
		return v
	case lang.List:
		// The place stays put inside the prelude, so that its errors show at the user's call.
		outer := m.At
		if s.isUsers() {
			m.At = n.Span
		}
		m.Enter()
		v := e.combination(n, s)
		m.Leave()
		m.At = outer
		return v
	case lang.CEL:
		if e.cel == nil {
			e.reject(n, "no-event", "CEL reads an event, and a script has none; use it in a policy")
		}
		return e.checked(e.cel(n))
	}
	return e.literal(n)
}

func (e *evaluator) values(nodes []*lang.Node, s *scope) partial.List {
	values := make(partial.List, len(nodes))
	for i, n := range nodes {
		values[i] = e.value(n, s)
	}
	return values
}

// literal returns n as data.
func (e *evaluator) literal(n *lang.Node) partial.Value {
	switch n.Kind {
	case lang.Int:
		return n.Int
	case lang.Float:
		return n.Float
	case lang.Bool:
		return n.Text == "true"
	case lang.String:
		return n.Text
	case lang.Symbol:
		return partial.Symbol(n.Text)
	case lang.List:
		e.machine.Charge(len(n.Items))
		items := make(partial.List, len(n.Items))
		for i, item := range n.Items {
			items[i] = e.literal(item)
		}
		return items
	case lang.CEL:
		e.reject(n, "syntax", "CEL cannot be quoted")
	}
	v, ok := e.spliced[n]
	if !ok {
		e.reject(n, "syntax", "this cannot be read")
	}
	return v
}

func (e *evaluator) combination(n *lang.Node, s *scope) partial.Value {
	if len(n.Items) == 0 {
		e.reject(n, "syntax", "() is not an expression; the empty list is (list)")
	}
	head, args := n.Items[0], n.Items[1:]
	if head.Kind != lang.Symbol {
		return e.machine.Apply(e.value(head, s), e.values(args, s)...)
	}
	if word, ok := e.builtins.reserved[head.Text]; ok {
		if word.function != nil {
			values := e.values(args, s)
			if head.Text == "=" && len(args) == 2 {
				e.noteEquality(args, values)
			}
			return e.machine.Apply(word.function, values...)
		}
		if len(args) < word.least || len(args) > word.most {
			e.reject(n, "syntax", "%s is written %s", head.Text, word.Usage)
		}
		return word.form(e, args, s)
	}
	f, found := e.resolve(head, s)
	if !found {
		if form, ok := e.forms[head.Text]; ok {
			return e.checked(form(n, s))
		}
		e.machine.Abort(e.unknown(head, s))
	}
	if f, ok := f.(*partial.Function); ok && (f.Name == "and" || f.Name == "or") {
		return e.machine.Connect(f.Name == "or", len(args), func(i int) partial.Value { return e.value(args[i], s) })
	}
	return e.machine.Apply(f, e.values(args, s)...)
}

func (e *evaluator) resolve(name *lang.Node, s *scope) (partial.Value, bool) {
	const linksPerStep = 8
	links := 0
	for binding := s; binding != nil; binding = binding.outer {
		if binding.name == name.Text && binding.value != nil {
			return binding.value, true
		}
		links++
		if links%linksPerStep == 0 {
			e.machine.Charge(1)
		}
	}
	if s != nil && s.visible > 0 {
		versions := e.defined[name.Text]
		if i := sort.Search(len(versions), func(i int) bool { return versions[i].number > int(s.visible) }); i > 0 {
			return versions[i-1].value, true
		}
	}
	if e.global != nil && s.isUsers() {
		if v, found, err := e.global(name); found || err != nil {
			return e.checked(v, err), true
		}
	}
	v, found := e.library[name.Text]
	return v, found
}

// unknown explains a name that nothing binds.
func (e *evaluator) unknown(name *lang.Node, s *scope) *lang.Diagnostic {
	const code = "unknown-name"
	if word, ok := e.builtins.reserved[name.Text]; ok {
		return lang.Errorf(name.Span, code, "%s is a form and not a value; it is written %s", name.Text, word.Usage)
	}
	if len(e.defined[name.Text]) > 0 {
		return lang.Errorf(name.Span, code, "%q is not defined yet: a function sees only the definitions before it, and so cannot call itself", name.Text)
	}
	if name.Keyword {
		return lang.Errorf(name.Span, code, "unknown name %q; the symbol itself is (quote %s)", name.Text, name.Text)
	}
	candidates := slices.Collect(maps.Keys(e.library))
	candidates = slices.AppendSeq(candidates, maps.Keys(e.builtins.reserved))
	candidates = slices.AppendSeq(candidates, maps.Keys(e.defined))
	candidates = slices.AppendSeq(candidates, maps.Keys(e.forms))
	if e.names != nil {
		candidates = append(candidates, e.names(name.Text)...)
	}
	for ; s != nil; s = s.outer {
		candidates = append(candidates, s.name)
	}
	return lang.Errorf(name.Span, code, "unknown name %q", name.Text).Suggest(name.Text, candidates)
}

func (e *evaluator) reject(at *lang.Node, code, format string, args ...any) {
	e.machine.Abort(lang.Errorf(at.Span, code, format, args...))
}

// checked passes on the result of a hook.
func (e *evaluator) checked(v partial.Value, err error) partial.Value {
	if err != nil {
		e.machine.Abort(err)
	}
	return v
}
