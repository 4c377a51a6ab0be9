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
// A pack counts as a layer of its own, just before its folder's other files and beside its other packs.

// PrivateSpace is the namespace under which an [Analysis] lists the shipped policy's private values. It starts that of each pack's.
const PrivateSpace = "private"

// shippedSpelling is how CEL writes (shipped NAME).
const shippedSpelling = "shipped_"

type qualifiedName struct{ space, name string }

type privateName struct {
	author
	qualifiedName
}

// An author is a layer's own files, or one of its packs.
type author struct {
	layer policy.Layer
	pack  string
}

var shippedAuthor = author{layer: policy.Shipped}

func (a author) before(b author) bool {
	return a.layer < b.layer || a.layer == b.layer && a.pack != "" && b.pack == ""
}

func (d *definition) author() author { return author{d.Layer, d.Pack} }

// authorAt returns whose text a place is in. What the engine itself asks for is nowhere, and counts as shipped.
func (c *compiler) authorAt(at lang.Span) author {
	if by, ok := c.authors[at.File]; ok {
		return by
	}
	return shippedAuthor
}

// find returns the definition that a name means at a place, or nil.
func (c *compiler) find(space, name string, at lang.Span) *definition {
	by, key := c.authorAt(at), qualifiedName{space, name}
	if d := c.private[privateName{by, key}]; d != nil {
		return d
	}
	if d := c.private[privateName{author{layer: by.layer}, key}]; d != nil && d.introducedBy() == by {
		return d // an untrusted pack's public name
	}
	if d := c.byName[key]; d != nil && (space != ValueSpace || d.introducedBy() == by || d.introducedBy().before(by)) {
		return d
	}
	if c.sources.lenient(by.layer) && space == ValueSpace && c.evaluator.library[name] == nil {
		return c.helper(name)
	}
	return nil
}

func (d *definition) introducedBy() author {
	for d.replaced != nil {
		d = d.replaced
	}
	return d.author()
}

// below returns what the layers before that of a place make of a name, private or not.
func (c *compiler) below(space, name string, at lang.Span) *definition {
	key := qualifiedName{space, name}
	for d := c.byName[key]; d != nil; d = d.replaced {
		if d.author().before(c.authorAt(at)) {
			return d
		}
	}
	return c.helper(name)
}

// helper returns the shipped policy's private value of a name, or nil.
func (c *compiler) helper(name string) *definition {
	d := c.private[privateName{shippedAuthor, qualifiedName{ValueSpace, name}}]
	for d != nil && d.replaced != nil {
		d = d.replaced
	}
	return d
}

// spelt returns the value that a name in CEL means at a place, or nil.
func (c *compiler) spelt(name string, at lang.Span) *definition {
	if d := c.find(ValueSpace, name, at); d != nil {
		return d
	}
	for _, defined := range c.spellings(name) {
		if d := c.find(ValueSpace, defined, at); d != nil {
			return d
		}
	}
	if rest, ok := strings.CutPrefix(name, shippedSpelling); ok {
		for _, defined := range c.spellings(rest) {
			if d := c.below(ValueSpace, defined, at); d != nil && (d.is("define") || d.is("fragment")) {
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
			if d.form.Space == ValueSpace {
				c.celNames[CELName(d.Name)] = append(c.celNames[CELName(d.Name)], d.Name)
			}
		}
	}
	return c.celNames[name]
}

// privateUse explains a name that means nothing where it stands, if it is a shipped helper's.
// The fix is the way to reach that on purpose.
func (c *compiler) privateUse(name string, at lang.Span, fix string) error {
	for _, defined := range c.spellings(CELName(name)) {
		if c.helper(defined) != nil {
			problem := lang.Errorf(at, "private-name", "%s is private to the shipped policy, and may change in any release; to use it even so, write %s", defined, fix)
			if strings.Trim(at.Source(), `:"'`) == name {
				problem.Fix = strings.Replace(strings.TrimPrefix(at.Source(), ":"), name, fix, 1)
			}
			return problem
		}
	}
	return c.packHelperUse(name, at)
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
		if d.form.Space == ValueSpace {
			names = append(names, d.Name)
		}
	}
	return names
}

// space returns the namespace under which editors know d.
func (d *definition) space() string {
	if d.private && d.introducedBy() == shippedAuthor {
		return PrivateSpace
	} else if d.compiler.private[privateName{d.author(), qualifiedName{d.form.Space, d.Name}}] == d && d.Pack != "" {
		return PrivateSpace + " " + d.Layer.String() + " " + d.Pack
	}
	return d.form.Space
}
