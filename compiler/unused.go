package compiler

import (
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// checkUnused catches a setting whose name is misspelt or private, which would otherwise do nothing.
func (c *compiler) checkUnused() {
	if slices.ContainsFunc(c.definitions, func(d *definition) bool { return d.failed }) {
		return // it may have been the one to use it
	}
	var earlier []string
	for _, d := range c.definitions {
		if d.form.Space == ValueSpace && !d.private && d.introducedBy().before(author{layer: c.sources.Layer}) {
			earlier = append(earlier, d.Name)
		}
	}
	for _, d := range c.definitions {
		if d.Layer != c.sources.Layer || d.used || d.replaced != nil || c.untrusted(d.Layer) || !d.is("define") && !d.is("fragment") {
			continue
		}
		if d.Pack != "" {
			c.checkUnusedInPack(d)
			continue
		}
		if i := slices.IndexFunc(c.spellings(CELName(d.Name)), func(name string) bool { return c.helper(name) != nil }); i >= 0 {
			name := c.spellings(CELName(d.Name))[i]
			problem := lang.Errorf(d.node.Span, "private-name", "nothing uses this %s: the shipped policy's %s is private, and stays as it is; "+
				"to change it even so, write (replace (%s %[2]s ...))", d.Name, name, d.form.Name)
			problem.Warning, problem.Fix = true, strings.Replace(d.asReplacement(), " "+d.Name, " "+name, 1)
			_ = c.report(problem)
			continue
		}
		problem := lang.Errorf(d.Place, "unknown-dial", "nothing uses %q", d.Name).Suggest(d.Name, policy.Names(c.Policy.Dials))
		if problem.Fix == "" {
			problem.Code, problem.Warning = "unused", true
			problem.Suggest(d.Name, earlier)
		}
		if problem.Fix != "" && d.is("define") {
			problem.Warning = problem.Warning || c.sources.Lenient
			_ = c.report(problem)
		}
	}
}

// checkUnusedInPack catches a helper that was meant to set a dial or a value of an earlier layer.
func (c *compiler) checkUnusedInPack(d *definition) {
	if d.private && c.below(ValueSpace, d.Name, d.Place) != nil {
		c.warn(d.Place, "unused", "this %s is private to its pack, and nothing uses it; to set the earlier one, add (public %[1]s)", d.Name)
	}
}
