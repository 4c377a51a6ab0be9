package compiler

import (
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// This file says what a name means, which depends on the layer whose text it stands in.
//
// Text sees its own layer's private names first. Of the shared ones it sees those that its own or an earlier
// layer introduced, each as the last layer left it. So a later layer may replace a name, but cannot capture one.

// PrivateSpace is the namespace under which an [Analysis] lists the shipped policy's private values.
const PrivateSpace = "private"

// shippedSpelling is how CEL writes (shipped NAME).
const shippedSpelling = "shipped_"

type qualifiedName struct{ space, name string }

type privateName struct {
	layer policy.Layer
	qualifiedName
}

// layerAt returns the layer that a place is in. What the engine itself asks for is nowhere, and counts as shipped.
func (c *compiler) layerAt(at lang.Span) policy.Layer {
	if layer, ok := c.layers[at.File]; ok {
		return layer
	}
	return policy.Shipped
}

// find returns the definition that a name means at a place, or nil.
func (c *compiler) find(space, name string, at lang.Span) *definition {
	layer, key := c.layerAt(at), qualifiedName{space, name}
	if d := c.private[privateName{layer, key}]; d != nil {
		return d
	}
	if d := c.byName[key]; d != nil && (space != valueSpace || d.introducedBy() <= layer) {
		return d
	}
	if c.sources.lenient(layer) && space == valueSpace && c.evaluator.library[name] == nil {
		return c.helper(name)
	}
	return nil
}

func (d *definition) introducedBy() policy.Layer {
	for d.replaced != nil {
		d = d.replaced
	}
	return d.Layer
}

// below returns what the layers before that of a place make of a name, private or not.
func (c *compiler) below(space, name string, at lang.Span) *definition {
	key := qualifiedName{space, name}
	for d := c.byName[key]; d != nil; d = d.replaced {
		if d.Layer < c.layerAt(at) {
			return d
		}
	}
	return c.helper(name)
}

// helper returns the shipped policy's private value of a name, or nil.
func (c *compiler) helper(name string) *definition {
	d := c.private[privateName{policy.Shipped, qualifiedName{valueSpace, name}}]
	for d != nil && d.replaced != nil {
		d = d.replaced
	}
	return d
}

// spelt returns the value that a name in CEL means at a place, or nil.
func (c *compiler) spelt(name string, at lang.Span) *definition {
	if d := c.find(valueSpace, name, at); d != nil {
		return d
	}
	for _, defined := range c.spellings(name) {
		if d := c.find(valueSpace, defined, at); d != nil {
			return d
		}
	}
	if rest, ok := strings.CutPrefix(name, shippedSpelling); ok {
		for _, defined := range c.spellings(rest) {
			if d := c.below(valueSpace, defined, at); d != nil && (d.is("define") || d.is("fragment")) {
				return d
			}
		}
	}
	return nil
}

// spellings returns the BDSL names that CEL spells so.
func (c *compiler) spellings(name string) []string {
	if c.celNames == nil {
		c.celNames = map[string][]string{}
		for _, d := range slices.Concat(c.definitions, c.ignored) {
			if d.form.Space == valueSpace {
				c.celNames[celName(d.Name)] = append(c.celNames[celName(d.Name)], d.Name)
			}
		}
	}
	return c.celNames[name]
}

// privateUse explains a name that means nothing where it stands, if it is a shipped helper's.
// The fix is the way to reach that on purpose.
func (c *compiler) privateUse(name string, at lang.Span, fix string) error {
	for _, defined := range c.spellings(celName(name)) {
		if c.helper(defined) != nil {
			problem := lang.Errorf(at, "private-name", "%s is private to the shipped policy, and may change in any release; to use it even so, write %s", defined, fix)
			if strings.Trim(at.Source(), `:"'`) == name {
				problem.Fix = strings.Replace(strings.TrimPrefix(at.Source(), ":"), name, fix, 1)
			}
			return problem
		}
	}
	return nil
}

// Hole is a name that nothing defines. Its diagnostic has all the candidates for its place, which an editor offers.
const Hole = "__hole__"

// A suggestion looks at every definition, so making one for each of many faults would take quadratic time.
const maxSuggestions = 100

// suggestible returns the definitions that may be offered for an unknown name: those that can be seen from here.
func (c *compiler) suggestible(unknown string) []*definition {
	if c.suggested++; c.suggested > maxSuggestions && !strings.Contains(unknown, Hole) {
		return nil
	}
	var at lang.Span
	if n := len(c.evaluating); n > 0 {
		at = c.evaluating[n-1].Place
	}
	return slices.DeleteFunc(slices.Clone(c.definitions), func(d *definition) bool { return c.find(d.form.Space, d.Name, at) != d })
}

func (c *compiler) valueNames(unknown string) (names []string) {
	for _, d := range c.suggestible(unknown) {
		if d.form.Space == valueSpace {
			names = append(names, d.Name)
		}
	}
	return names
}

// space returns the namespace under which editors know d.
func (d *definition) space() string {
	if d.private && d.introducedBy() == policy.Shipped {
		return PrivateSpace
	}
	return d.form.Space
}
