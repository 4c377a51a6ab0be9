package engine

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// A writer makes up CEL of every shape that the index looks into, over so few words that they often meet.
type writer struct{ *rand.Rand }

func (w writer) pick(options ...string) string { return options[w.IntN(len(options))] }
func (w writer) word() string                  { return w.pick("a", "b", "ab", "Ab", "ls", "") }

func (w writer) condition(depth int, texts, lists []string) string {
	text, list, word := w.pick(texts...), w.pick(lists...), "'"+w.word()+"'"
	if w.IntN(4) == 0 {
		text = w.pick(text+".lowerAscii()", text+".trim()", "("+text+" + 'b')", "(tool_is_a ? "+text+" : call.input.s)")
	}
	if depth == 0 {
		joined := w.pick(w.pick(texts...)+" + "+word, word+" + "+w.pick(texts...)+" + 'b'")
		relation := w.pick("<", "<=", "==", "!=", ">=", ">")
		return w.pick(
			text+" == "+word, word+" != "+text, text+" in ['a', 'ls']", text+" in words", text+" in []", word+" in "+list,
			text+".contains("+word+")", text+".startsWith("+word+")", text+".matches('^a+b|ls$')", text+".matches('(?i)ab')",
			text+w.pick(".startsWith(", ".endsWith(", ".contains(", " == (", " != (")+joined+")",
			text+w.pick(".indexOf(", ".lastIndexOf(")+word+") "+relation+w.pick(" -1", " 0", " 1"),
			w.pick("int(call.input.n)", "int(call.input.n) * 2", "call.input.n * 2.0", "size("+text+")")+" "+w.pick("<", ">=")+" 1",
			"call.input.flag", "has(call.input.s)", "is_a("+text+")", "has_b("+list+")", "tool_is_a", "true", "size("+text+") > 1",
			"call.input.n "+relation+" 1", "size("+w.computed(list, word)+") "+relation+" 0", w.computed(list, word)+".exists(z, z != 'a')", "size(call.commands) "+relation+" 2", "size(call.commands.filter(k, k.name == "+word+")) "+relation+" 1")
	}
	part := func() string { return w.condition(w.IntN(depth), texts, lists) }
	v := fmt.Sprint("v", w.IntN(2))
	inLoop := w.condition(depth-1, append([]string{v, v, v}, texts...), lists)
	inCommand := w.condition(depth-1, append([]string{"c.name", "c.name"}, texts...), append([]string{"c.args", "c.args"}, lists...))
	return "(" + w.pick(
		part()+" && "+part(), part()+" && "+part(), part()+" || "+part(), "!("+part()+")", part()+" ? "+part()+" : "+part(),
		"!(!("+part()+") || !("+part()+"))", "!(!("+part()+") && "+part()+")", text+" == "+word+" ? "+part()+" : "+part(),
		list+".exists("+v+", "+inLoop+")", list+".all("+v+", "+inLoop+")", list+".exists_one("+v+", "+inLoop+")",
		"call.commands.exists(c, "+inCommand+")", "call.commands.all(c, call.commands.exists(d, "+inCommand+"))", "call.commands.exists(c, size(c.args) == 1 || "+inCommand+")", "call.commands.all(c, !c.unknown && "+inCommand+")") + ")"
}

// clause returns a rule's condition, which may range over commands or over JSON.
func (w writer) clause(texts []string) string {
	each, lists := "", []string{"call.input.list"}
	switch w.IntN(4) {
	case 2:
		each, texts = ":each x :in `"+w.computed("call.input.list", "'a'")+"` ", append([]string{"x", "x", "x"}, texts...)
	case 0:
		each, texts, lists = ":each c :in call.commands ", append([]string{"c.name", "c.name", "c.name"}, texts...), append(lists, "c.args")
	case 1:
		each, texts = ":each x :in `call.input.list` ", append([]string{"x", "x", "x"}, texts...)
	}
	return fmt.Sprintf("%s:when `%s`%s", each, w.condition(w.IntN(3), texts, lists), w.pick("", " :unless `"+w.condition(w.IntN(2), texts, lists)+"`"))
}

// computed returns a list of strings that is often empty.
func (w writer) computed(list, word string) string {
	one := func() string {
		return w.pick("call.commands.matching(['ls']).reads()", "call.commands.filter(k, k.name == "+word+").map(k, k.args).flatten()",
			"abbreviate(call.paths, call.home)", "call.paths.within(call.input.s)", list+".filter(k, k == "+word+")", "(tool_is_a ? call.paths : [])")
	}
	return w.pick(one(), "("+one()+" + "+one()+")")
}

func (w writer) json(depth int) any {
	switch w.IntN(4 + 2*depth) {
	case 0:
		return w.IntN(2) == 0
	case 1, 2, 3:
		return w.word()
	case 4:
		return map[string]any{w.word(): 1.0, "s": w.json(0)}
	}
	var items []any
	for range w.IntN(3) {
		items = append(items, w.json(0))
	}
	return items
}

func (w writer) call() *wire.Event {
	input := map[string]any{
		"command": w.word() + " " + w.word() + w.pick("", "; ls "+w.word(), " | $x"),
		"s":       w.word(), "list": []any{w.word(), w.word()}, "flag": w.IntN(2) == 0, "n": float64(w.IntN(5)) / 2, "in": map[string]any{"s": w.word()},
	}
	if key := w.pick("s", "list", "flag", "in", "n"); w.IntN(3) == 0 {
		delete(input, key)
	} else {
		input[key] = w.json(1)
	}
	return &wire.Event{Type: wire.Call, Tool: w.pick("Bash", "Bash", "a", "ab"), Input: input}
}

// The index and the sharing of subexpressions change no value and hide no error, and every rule
// that is not false is among the candidates.
func TestOptimisedGraphAgreesWithNaive(t *testing.T) {
	w := writer{rand.New(rand.NewPCG(7, 11))}
	var source strings.Builder
	source.WriteString("(define words (list \"b\" \"ab\")) (define tool-is-a `call.tool == 'a'`)\n" +
		"(fragment is-a ((s string)) `s == 'a' || call.tool == 'ab'`) (fragment has-b ((l dyn)) `l.exists(v0, v0 == 'b')`)\n")
	texts := []string{"call.tool", "call.command", "call.input.s", "call.input['in'].s"}
	conditions := map[string]string{}
	for i := range 600 {
		condition := w.condition(w.IntN(4), texts, []string{"call.input.list"})
		if i%10 == 0 {
			fmt.Fprintf(&source, "(define kept%d `call.input.list.filter(v0, %s)`)\n", i, w.condition(1, append(texts, "v0"), []string{"call.input.list"}))
			condition = fmt.Sprintf("size(kept%d) == 1", i)
		}
		conditions[fmt.Sprint("r", i)] = condition
		fmt.Fprintf(&source, "(rule r%d :then ask :when `%s`)\n", i, condition)
		if i%3 == 0 {
			name := fmt.Sprint("each", i)
			conditions[name] = w.clause(texts) + w.pick("", " (or "+w.clause(texts)+")")
			fmt.Fprintf(&source, "(rule %s :then ask %s)\n", name, conditions[name])
		}
	}
	fast, naive := New(compile(t, source.String()), Options{}), New(compileWith(t, source.String(), compiler.Options{Naive: true, Cache: &cache}), Options{})
	seen := map[string]int{}
	for range 300 {
		event := w.call()
		got, want := fast.newTurn(event), naive.newTurn(event)
		candidates := got.policy.ToolCall.Candidates(got.frame, nil)
		for i, rule := range got.policy.ToolCall.Rules {
			outcome := outcomeOf(want, want.policy.ToolCall.Rules[i])
			seen[outcome]++
			if outcome != outcomeOf(got, rule) || outcome != "false" && !slices.Contains(candidates, i) {
				require.Failf(t, "the graphs disagree", "%s %s\non %s %#v\nnaive %s, optimised %s, candidate %v",
					rule.Name, conditions[rule.Name], event.Tool, event.Input, outcome, outcomeOf(got, rule), slices.Contains(candidates, i))
			}
		}
	}
	for _, outcome := range []string{"true", "false", "error"} {
		require.Greater(t, seen[outcome], 2000, outcome)
	}
}

func outcomeOf(t *turn, rule *policy.Rule) string {
	if v := t.frame.Eval(rule.When); !v.Failed() {
		return fmt.Sprint(v.True())
	}
	return "error"
}

// Rules share what they have in common, but each fails at its own text.
func TestAFailureIsPlacedInTheRuleThatMetIt(t *testing.T) {
	for _, condition := range []string{
		"input.s.lowerAscii() == '#'", "int(input.s) > #", "input.s.contains('#')", "input.s.contains('the same')",
		"input.list.exists(x, x == '#' || input.s.contains('the same'))",
	} {
		source := "(decision gate (proceed 1) (ask 0))\n"
		for _, n := range []string{"1", "2", "3", "4"} {
			indent := strings.Repeat(" ", len(source)%7)
			source += fmt.Sprintf("(rule r%s :for gate :then ask :when `input.rule == %[1]s && %s%s`)\n", n, indent, strings.ReplaceAll(condition, "#", n))
		}
		fast, naive := New(compile(t, source), Options{}), New(compileWith(t, source, compiler.Options{Naive: true, Cache: &cache}), Options{})
		for n := 1; n <= 4; n++ {
			const event = `{"type": "decide", "decision": "gate", "input": {"rule": %d, "list": ["x"]}}`
			reason := send(t, fast, event, n).Reason
			require.Contains(t, reason, fmt.Sprintf("rule r%d failed at p.bdsl:%d:", n, n+1), condition)
			require.Equal(t, send(t, naive, event, n).Reason, reason, condition)
		}
	}
}

// However a rule computes, branches or negates on its way to a literal, it is not tried where that is absent.
func TestTheIndexRulesOut(t *testing.T) {
	for _, condition := range []string{
		"input.s.trim().endsWith('x#')", "input.s.startsWith(input.t + '/x#')", "input.s == 'x#' + input.t", "input.s.indexOf('x#') != -1",
		"input.t == '' ? input.s == 'x#' : input.t.contains('x#')", "!(input.s == input.t || input.s != 'x#')", "size(input.s) == 10#",
	} {
		source := "(decision gate (proceed 1) (ask 0))\n"
		for n := range 10 {
			source += fmt.Sprintf("(rule r%d :for gate :then ask :when `%s`)\n", n, strings.ReplaceAll(condition, "#", fmt.Sprint(n)))
		}
		turn := New(compile(t, source), Options{}).newTurn(&wire.Event{Type: wire.Decide, Input: map[string]any{"s": "a", "t": "b"}})
		// The first to compute a value does not yet share it.
		require.LessOrEqual(t, len(turn.policy.Decision("gate").Candidates(turn.frame, nil)), 1, condition)
	}
}
