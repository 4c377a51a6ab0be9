package compiler

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/cel-go/common/types"

	"github.com/bdsl-lang/bdsl/compiler/internal/celgraph"
	"github.com/bdsl-lang/bdsl/compiler/partial"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
)

// This file reads the arguments of a definition. Each reader gives a zero value for a nil node,
// an option that was left out. On an error it fails the definition and also gives a zero value,
// so that a form can read all of its arguments and have every error reported.

// check reports err, and whether there was none.
func (d *definition) check(err error) bool {
	if err != nil {
		d.failed = true
		_ = d.compiler.report(err)
	}
	return err == nil
}

// reject reports an error, and returns false.
func (d *definition) reject(at lang.Span, code, format string, args ...any) bool {
	return d.check(lang.Errorf(at, code, format, args...))
}

// word reads a name that is written out, as a symbol or a string.
func (d *definition) word(n *lang.Node) string {
	if n == nil {
		return ""
	}
	if n.Kind == lang.List || n.Kind == lang.CEL || n.Text == "" {
		d.reject(n.Span, "syntax", "expected a name")
		return ""
	}
	return n.Text
}

// oneOf reads a word that must be among options.
func (d *definition) oneOf(n *lang.Node, options ...string) string {
	word := d.word(n)
	if word != "" && !slices.Contains(options, word) {
		d.check(lang.Errorf(n.Span, "unknown-value", "%q is not one of %s", word, strings.Join(options, ", ")).
			SuggestAny(word, options, func(option string) bool { return celgraph.IsOtherName(word, option) }))
		return ""
	}
	return word
}

// several returns the names in (a b) or (list a b), or a name on its own.
func several(n *lang.Node) []*lang.Node {
	switch {
	case n == nil:
		return nil
	case n.Head() == "list":
		return n.Items[1:]
	case n.Kind == lang.List:
		return n.Items
	}
	return []*lang.Node{n}
}

// text reads a string that is written out.
func (d *definition) text(n *lang.Node) string {
	if n == nil {
		return ""
	}
	if n.Kind != lang.String {
		d.reject(n.Span, "type", "expected a string in double quotes")
		return ""
	}
	return n.Text
}

func (d *definition) eval(n *lang.Node) partial.Value { return d.evalIn(n, nil) }

// evalIn evaluates an expression, having first checked the names and the CEL even in its parts that never run.
func (d *definition) evalIn(n *lang.Node, s *scope) partial.Value {
	if n == nil {
		return nil
	}
	c, sound := d.compiler, true
	for _, name := range c.evaluator.freeNames(n) {
		_, err := c.evaluator.eval(name, s)
		sound = d.check(err) && sound
	}
	walk(n, func(part *lang.Node) {
		if part.Kind == lang.CEL && part != n {
			_, err := c.embedded(part)
			sound = d.check(err) && sound
		}
	})
	if !sound {
		return nil
	}
	v, err := c.evaluator.eval(n, s)
	d.check(err)
	return v
}

// known evaluates an expression that must not depend on an event, and gives it as decoded JSON.
func (d *definition) known(n *lang.Node) any {
	v := d.eval(n)
	if v == nil {
		return nil
	}
	plain, ok := plainValue(v)
	if !ok {
		d.reject(n.Span, "not-constant", "expected a value that is known when the policy is compiled, not %s", describeUnknown(v))
	}
	return plain
}

func describeUnknown(v partial.Value) string {
	if _, ok := v.(*runtime.Node); ok {
		return "one that depends on the event or on a dial"
	}
	return partial.Describe(v)
}

func plainValue(v partial.Value) (any, bool) {
	switch v := v.(type) {
	case int64:
		return float64(v), true
	case float64, bool, string:
		return v, true
	case partial.Symbol:
		return string(v), true
	case partial.List:
		items := make([]any, len(v))
		for i, item := range v {
			var ok bool
			if items[i], ok = plainValue(item); !ok {
				return nil, false
			}
		}
		return items, true
	case *runtime.Node:
		if constant, ok := v.Constant(); ok {
			return cellib.Native(constant.CEL()), true
		}
	}
	return nil, false
}

// knownAs is known for a float64, a string or a bool.
func knownAs[T any](d *definition, n *lang.Node, otherwise T) T {
	plain := d.known(n)
	v, ok := plain.(T)
	if ok {
		return v
	}
	if plain != nil {
		d.reject(n.Span, "type", "expected %s", partial.Describe(otherwise))
	}
	return otherwise
}

// expression lowers n to a node that can be evaluated on the given occasion, of one of the
// wanted types if any are given.
func (d *definition) expression(n *lang.Node, when cellib.Occasion, want ...*types.Type) *runtime.Node {
	return d.lower(d.eval(n), n, when, want...)
}

func (d *definition) condition(n *lang.Node, when cellib.Occasion) *runtime.Node {
	return d.expression(n, when, types.BoolType)
}

// lower is expression for the value that n has been evaluated to.
func (d *definition) lower(v partial.Value, n *lang.Node, when cellib.Occasion, want ...*types.Type) *runtime.Node {
	if v == nil {
		return nil
	}
	c := d.compiler
	node := c.nodeOf(v)
	if node == nil {
		d.reject(n.Span, "type", "got %s, want %s", partial.Describe(v), typeNames(want))
		return nil
	}
	if !d.check(c.available(node, when, n.Span)) {
		return nil
	}
	if len(want) == 0 || node.Type == types.ErrorType || slices.ContainsFunc(want, func(t *types.Type) bool { return runtime.Fits(node.Type, t) }) {
		return node
	}
	if node.Type.Kind() != types.DynKind {
		d.reject(n.Span, "type", "got %s, want %s", node.Type, typeNames(want))
		return nil
	}
	return c.graph.Checked(node, want, typeNames(want), n.Span)
}

func typeNames(want []*types.Type) string {
	if len(want) == 0 {
		return "a value that CEL can hold"
	}
	names := make([]string, len(want))
	for i, t := range want {
		names[i] = strings.Replace(t.String(), "double", "number", 1)
	}
	return strings.Join(names, " or ")
}

// duration reads a time such as "90m", "12h" or "30d".
func (d *definition) duration(n *lang.Node) time.Duration {
	const longest = 100 * 365 * 24 * time.Hour
	if n == nil {
		return 0
	}
	text, _ := d.known(n).(string)
	length, _ := time.ParseDuration(text) // 0 if it cannot be read
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		days, _ := strconv.ParseFloat(number, 64)
		length = time.Duration(min(days*24, 2*longest.Hours()) * float64(time.Hour))
	}
	if length < time.Second || length > longest {
		d.reject(n.Span, "type", `expected a time such as "90m", "12h" or "30d", from a second to 100 years`)
	}
	return length.Truncate(time.Second)
}
