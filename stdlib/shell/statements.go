package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxUnrolled is how many turns of a for loop are followed one by one.
const maxUnrolled = 24

var silence = stream{known: true}

func (w *walker) list(stmts []*syntax.Stmt, in stream) stream {
	out := silence
	for i, s := range stmts {
		if i > 0 && stmts[i-1].Background {
			w.follow("&")
		} else if i > 0 {
			w.follow(";")
		}
		out = w.then(out, w.statement(s, in))
	}
	return out
}

// branch walks statements that may not run.
func (w *walker) branch(stmts []*syntax.Stmt, in stream) stream {
	was := w.conditional
	w.conditional = true
	w.follow(";")
	out := w.list(stmts, in)
	w.conditional, w.unsure = was, len(w.moves)
	return out
}

func (w *walker) statement(s *syntax.Stmt, in stream) stream {
	defer w.leave()
	if !w.enter() || s == nil {
		return stream{}
	}
	defer w.from(w.from(origin{w.origin.in, s}))
	if s.Background || s.Coprocess || s.Disown {
		return w.subshell(func() stream {
			w.background = true
			return w.redirected(s, in)
		})
	}
	return w.redirected(s, in)
}

func (w *walker) compound(cmd syntax.Command, in stream) stream {
	switch x := cmd.(type) {
	case nil:
		return in
	case *syntax.CallExpr:
		return w.call(x, in)
	case *syntax.BinaryCmd:
		return w.chain(x, in)
	case *syntax.Block:
		return w.list(x.Stmts, in)
	case *syntax.Subshell:
		return w.subshell(func() stream { return w.list(x.Stmts, in) })
	case *syntax.IfClause:
		var out stream
		for ; x != nil; x = x.Else {
			w.list(x.Cond, in)
			out = w.then(out, w.branch(x.Then, in))
		}
		return out
	case *syntax.CaseClause:
		return w.cases(x, in)
	case *syntax.WhileClause:
		w.list(x.Cond, in)
		return w.loop(x.Do, in, len(x.Cond) == 1 && constant(x.Cond[0], !x.Until))
	case *syntax.ForClause:
		return w.forLoop(x, in)
	case *syntax.FuncDecl:
		w.declareFunction(x, in)
		return silence
	case *syntax.DeclClause:
		w.declare(x)
		return silence
	case *syntax.TimeClause:
		return w.statement(x.Stmt, in)
	default:
		return stream{from: w.substitutions(cmd)}
	}
}

// cases walks each branch of a case. In a file, whose arguments so often choose one, it leaves out those that cannot match.
func (w *walker) cases(x *syntax.CaseClause, in stream) (out stream) {
	w.sawRival = false
	subject := w.joined(x.Word)
	settled := w.source.file != "" && !w.conditional && !subject.unknown && !w.sawRival && !isGlob(subject.text)
	for _, item := range x.Items {
		may, must := !settled, false
		for _, written := range item.Patterns {
			pattern := w.joined(written)
			matches := matchStars(pattern.text, subject.text)
			may = may || matches || pattern.unknown || strings.ContainsAny(pattern.text, "?[")
			must = must || matches && !pattern.unknown && (written.Lit() == pattern.text || pattern.text == subject.text)
		}
		if !may {
			continue
		}
		out = w.then(out, w.branch(item.Stmts, in))
		if settled = settled && item.Op == syntax.Break; settled && must {
			break
		}
	}
	return out
}

// chain walks a && b || c, or a | b | c. The tree leans left, and is flattened so that a long
// chain does not count as deep nesting.
func (w *walker) chain(last *syntax.BinaryCmd, in stream) stream {
	piped := isPipe(last)
	links := append(make([]*syntax.BinaryCmd, 0, 8), last)
	first := last.X
	for {
		b, ok := first.Cmd.(*syntax.BinaryCmd)
		if !ok || isPipe(b) != piped || len(first.Redirs) > 0 {
			break
		}
		links, first = append(links, b), b.X
	}
	if piped {
		in = w.subshell(func() stream { return w.statement(first, in) })
		for _, link := range slices.Backward(links) {
			w.follow("|")
			in = w.subshell(func() stream { return w.statement(link.Y, in) })
		}
		return in
	}
	out, was := w.statement(first, in), w.conditional
	w.conditional = true
	for _, link := range slices.Backward(links) {
		w.follow(link.Op.String())
		out = w.then(out, w.statement(link.Y, in))
	}
	w.conditional = was
	out.known = out.known && last.Op == syntax.AndStmt
	return out
}

func isPipe(b *syntax.BinaryCmd) bool { return b.Op == syntax.Pipe || b.Op == syntax.PipeAll }

func (w *walker) forLoop(x *syntax.ForClause, in stream) stream {
	each, ok := x.Loop.(*syntax.WordIter)
	if !ok || each.Name == nil {
		w.substitutions(x.Loop)
		counted, ok := x.Loop.(*syntax.CStyleLoop)
		return w.loop(x.Do, in, ok && counted.Cond == nil)
	}
	items := w.fields(each.Items)
	if len(items) == 0 {
		items = []word{unresolved(each.Name.Value)}
	}
	if len(items) > maxUnrolled {
		// One turn stands for the rest, with a value that is unknown.
		items = append(items[:maxUnrolled], unresolved(each.Name.Value))
	}
	var out stream
	for _, item := range items {
		w.bind(each.Name.Value, variable{word: item})
		out = w.then(out, w.loop(x.Do, in, false))
	}
	return out
}

func (w *walker) loop(body []*syntax.Stmt, in stream, forever bool) stream {
	was := w.endless
	w.endless = was || forever && !reaps(body)
	out := w.branch(body, in)
	w.endless, out.known = was, false
	return out
}

// constant reports whether a loop's condition plainly always has the given outcome.
func constant(s *syntax.Stmt, outcome bool) bool {
	switch x := s.Cmd.(type) {
	case *syntax.ArithmCmd:
		_, bare := x.X.(*syntax.Word)
		return bare
	case *syntax.TestClause:
		_, bare := x.X.(*syntax.Word)
		return bare
	case *syntax.CallExpr:
		name := calledName(s)
		if !outcome {
			return name == "false"
		}
		return name == "true" || name == ":" || name == "[" && len(x.Args) == 3
	}
	return false
}

// reaps reports whether each turn of a loop waits for its background jobs, or leaves the loop.
func reaps(body []*syntax.Stmt) bool {
	for _, s := range slices.Backward(body) {
		switch name := calledName(s); {
		case s.Background || name == "disown":
			return false
		case name == "break" || name == "exit":
			return true
		case name == "wait":
			return slices.ContainsFunc(body, func(s *syntax.Stmt) bool { return s.Background })
		}
	}
	return false
}

func calledName(s *syntax.Stmt) string {
	if call, ok := s.Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 {
		return programName(call.Args[0].Lit())
	}
	return ""
}

// substitutions walks the statements inside a node whose own value is of no interest.
func (w *walker) substitutions(node syntax.Node) (from []*Command) {
	syntax.Walk(node, func(n syntax.Node) bool {
		s, ok := n.(*syntax.Stmt)
		if ok {
			from = w.union(from, w.subshell(func() stream { return w.statement(s, stream{}) }).from)
		}
		return !ok && !w.stopped
	})
	return from
}

type function struct {
	name            string
	body            *syntax.Stmt
	in              *listing
	source          source
	called, running bool
}

func (w *walker) declareFunction(x *syntax.FuncDecl, in stream) {
	if x.Name == nil { // zsh runs a function with no name at once
		w.statement(x.Body, in)
	} else if w.spend(maxWork / maxCommands) {
		w.functions = append(w.functions, &function{name: x.Name.Value, body: x.Body, in: w.origin.in, source: w.source})
	}
}

func (w *walker) function(name string) *function {
	for _, f := range slices.Backward(w.functions) {
		if f.name == name {
			return f
		}
	}
	return nil
}

func (w *walker) invoke(f *function, args []word, in stream) stream {
	defer w.from(w.from(origin{in: f.in}))
	outer, caller := w.positional, w.source
	f.called, f.running, w.positional, w.source = true, true, args, f.source
	w.source.committed = f.source.committed && (caller.committed || caller.file == "")
	out := w.statement(f.body, in)
	f.running, w.positional, w.source = false, outer, caller
	return out
}

// uncalledFunctions walks what a trap, a hook or a later call in the same shell could run, from the given
// function on. A committed file may be a library, most of which is never called.
func (w *walker) uncalledFunctions(first int) {
	for i := first; i < len(w.functions); i++ {
		if f := w.functions[i]; !f.called && !f.source.committed {
			w.conditional = true
			w.invoke(f, nil, stream{})
		}
	}
}
