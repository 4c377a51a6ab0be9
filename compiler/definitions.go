package compiler

import (
	"iter"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// maxChain bounds how many definitions may each need the next.
const maxChain = 2000

// A definition is one top-level form.
type definition struct {
	policy.Named
	clause
	compiler *compiler
	form     *Form
	replaced *definition // an earlier layer's, of the same name

	private    bool // only its own layer sees it, or it replaces such a one
	deliberate bool // it is written (replace ...)
	extensions []*definition
	reads      []*definition // those that evaluating it needed

	started, used bool
	failed        bool // its error has been reported
	value         any
	inCEL         *runtime.Node // value, once CEL has read it
}

// force evaluates d, once. The place at is where it is needed.
func (c *compiler) force(d *definition, at lang.Span) (any, error) {
	if n := len(c.evaluating); n > 0 && !slices.Contains(c.evaluating[n-1].reads, d) {
		c.evaluating[n-1].reads = append(c.evaluating[n-1].reads, d)
	}
	if !d.started {
		d.started = true
		c.evaluating = append(c.evaluating, d)
		if len(c.evaluating) > maxChain {
			d.reject(at, "limit", "more than %d definitions each need the next", maxChain)
		} else if c.outOfTime(d) {
			d.failed = true
		} else if !d.failed {
			d.value = d.form.compile(d)
		}
		c.evaluating = c.evaluating[:len(c.evaluating)-1]
	} else if i := slices.Index(c.evaluating, d); i >= 0 {
		return nil, c.report(c.cycle(c.evaluating[i:], at))
	}
	if d.failed {
		return nil, errReported
	}
	return d.value, nil
}

func (c *compiler) cycle(members []*definition, at lang.Span) *lang.Diagnostic {
	var names []string
	for _, d := range members {
		names = append(names, d.Name)
	}
	// The shipped policy has no cycle of its own, so point at the user's part in this one.
	if i := slices.IndexFunc(members, func(d *definition) bool { return !d.Shipped() }); i >= 0 && members[len(members)-1].Shipped() {
		at = members[i].Place
	}
	d := lang.Errorf(at, "cycle", "%s depends on itself: %s → %[1]s", names[0], strings.Join(names, " → "))
	if len(members) == 1 && members[0].replaced != nil && members[0].form.Space == ValueSpace {
		d.Message += "; the value that it replaces is (shipped " + names[0] + ")"
	}
	return d
}

// lookup evaluates the definition of a name, which is nil if there is none.
func (c *compiler) lookup(space, name string, at lang.Span) (*definition, error) {
	return c.use(c.find(space, name, at), at)
}

// use evaluates a definition that is named at a place, if there is one.
func (c *compiler) use(d *definition, at lang.Span) (*definition, error) {
	if d == nil {
		return nil, nil
	}
	c.refer(d, at)
	_, err := c.force(d, at)
	return d, err
}

// mention returns the definition by the given form that n names, without evaluating it.
func (d *definition) mention(form string, n *lang.Node) *definition {
	c, name := d.compiler, d.word(n)
	if name == "" {
		return nil
	}
	if found := c.find(formNamed(form).Space, name, n.Span); found != nil && found.is(form) {
		c.refer(found, n.Span)
		return found
	}
	var candidates []string
	for _, other := range c.suggestible(name) {
		if other.is(form) {
			candidates = append(candidates, other.Name)
		}
	}
	d.check(lang.Errorf(n.Span, "unknown-"+form, "unknown %s %q", form, name).Suggest(name, candidates))
	return nil
}

// is reports whether d is made by the given form. A define that sets a dial is a dial.
func (d *definition) is(form string) bool {
	if d.form.Name == "define" && d.replaced != nil && d.replaced.is("dial") {
		return form == "dial"
	}
	return form == d.form.Name
}

// need is mention, but returns the definition's value.
func need[T any](d *definition, form string, n *lang.Node) (value T) {
	if found := d.mention(form, n); found != nil {
		v, err := d.compiler.force(found, n.Span)
		value, _ = v.(T)
		d.check(err)
	}
	return value
}

// definitionsOf yields the definitions in force whose values are of type T, with those values.
func definitionsOf[T any](c *compiler) iter.Seq2[*definition, T] {
	return func(yield func(*definition, T) bool) {
		for _, d := range c.definitions {
			if v, ok := d.value.(T); ok && !d.failed && !yield(d, v) {
				return
			}
		}
	}
}

// valuesOf returns the values of type T among the definitions in force.
func valuesOf[T any](c *compiler) []T {
	var values []T
	for _, v := range definitionsOf[T](c) {
		values = append(values, v)
	}
	return values
}
