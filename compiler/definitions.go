package compiler

import (
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/lang"
)

// maxChain bounds how many definitions may each need the next.
const maxChain = 2000

type qualifiedName struct{ space, name string }

// A definition is one top-level form.
type definition struct {
	Named
	clause
	compiler *compiler
	form     *Form
	replaced *definition // the shipped one of the same name

	started, used bool
	failed        bool // its error has been reported
	value         any
}

// gather adds a file's definitions. A user's takes the place of the shipped one of its name.
func (c *compiler) gather(nodes []*lang.Node, shipped bool) {
	for _, n := range nodes {
		if n.Head() == "do" {
			c.gather(n.Items[1:], shipped)
			continue
		}
		d := c.parseDefinition(n)
		if d == nil {
			continue
		}
		d.Shipped = shipped
		key := qualifiedName{d.form.Space, d.Name}
		switch earlier := c.byName[key]; {
		case earlier == nil || key.space == "":
			c.definitions = append(c.definitions, d)
		case earlier.Shipped && !shipped:
			d.replaced = earlier
			c.definitions[slices.Index(c.definitions, earlier)] = d
		default:
			_ = c.report(lang.Errorf(d.Place, "duplicate", "%s is already defined at %v", d.Name, earlier.Place))
			continue
		}
		c.byName[key] = d
	}
}

// force evaluates d, once. The place at is where it is needed.
func (c *compiler) force(d *definition, at lang.Span) (any, error) {
	if !d.started {
		d.started = true
		c.evaluating = append(c.evaluating, d)
		if len(c.evaluating) > maxChain {
			d.reject(at, "limit", "more than %d definitions each need the next", maxChain)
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
	if i := slices.IndexFunc(members, func(d *definition) bool { return !d.Shipped }); i >= 0 && members[len(members)-1].Shipped {
		at = members[i].Place
	}
	d := lang.Errorf(at, "cycle", "%s depends on itself: %s → %[1]s", names[0], strings.Join(names, " → "))
	if len(members) == 1 && members[0].replaced != nil && members[0].form.Space == valueSpace {
		d.Message += "; the value that it replaces is (shipped " + names[0] + ")"
	}
	return d
}

// lookup evaluates the definition of a name, which is nil if there is none.
func (c *compiler) lookup(space, name string, at lang.Span) (*definition, error) {
	d := c.byName[qualifiedName{space, name}]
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
	if found := c.byName[qualifiedName{formNamed(form).Space, name}]; found != nil && found.is(form) {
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
	if d.form.Name == "define" && d.replaced != nil && d.replaced.form.Name == "dial" {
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

// valuesOf returns the values of type T among the definitions in force.
func valuesOf[T any](c *compiler) []T {
	var values []T
	for _, d := range c.definitions {
		if v, ok := d.value.(T); ok && !d.failed {
			values = append(values, v)
		}
	}
	return values
}

// Hole is a name that nothing defines. Its diagnostic has all the candidates for its place, which an editor offers.
const Hole = "__hole__"

// A suggestion looks at every definition, so making one for each of many faults would take quadratic time.
const maxSuggestions = 100

// suggestible returns the definitions that may be offered for an unknown name.
func (c *compiler) suggestible(unknown string) []*definition {
	if c.suggested++; c.suggested > maxSuggestions && !strings.Contains(unknown, Hole) {
		return nil
	}
	return c.definitions
}

func namesIn(definitions []*definition, space string) []string {
	var names []string
	for _, d := range definitions {
		if d.form.Space == space {
			names = append(names, d.Name)
		}
	}
	return names
}

// checkUnused catches a setting whose name is misspelt, which would otherwise do nothing.
func (c *compiler) checkUnused() {
	if c.Diagnostics.Failed() {
		return // a failed definition may have been the one to use it
	}
	var shipped []string
	for _, d := range c.definitions {
		if d.form.Space == valueSpace && (d.Shipped || d.replaced != nil) {
			shipped = append(shipped, d.Name)
		}
	}
	dials := Names(c.Policy.Dials)
	for _, d := range c.definitions {
		if d.Shipped || d.used || d.replaced != nil || !d.is("define") {
			continue
		}
		problem := lang.Errorf(d.Place, "unknown-dial", "nothing uses %q", d.Name).Suggest(d.Name, dials)
		if problem.Fix == "" {
			problem.Code, problem.Warning = "unused", true
			problem.Suggest(d.Name, shipped)
		}
		if problem.Fix != "" {
			_ = c.report(problem)
		}
	}
}
