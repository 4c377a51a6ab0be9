package compiler

import (
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/lang"
)

// checkReplacements warns of a user's value that seems to have taken a shipped name by accident,
// which would quietly change the shipped rules. The signs are that the user's own forms use it and
// it does not build on the shipped one, or that the shipped policy no longer compiles.
func (c *compiler) checkReplacements() {
	inShipped := func(at lang.Span) bool { return at.File != nil && strings.HasPrefix(at.File.Name, ShippedPrefix) }
	broken := slices.ContainsFunc(c.Diagnostics, func(d *lang.Diagnostic) bool { return !d.Warning && inShipped(d.Span) })
	usedByUser := map[string]bool{}
	for _, r := range c.References {
		usedByUser[r.Name] = usedByUser[r.Name] || r.Space == valueSpace && !inShipped(r.Span)
	}
	for _, d := range c.definitions {
		if d.replaced == nil || d.form.Space != valueSpace || d.replaced.is("dial") || d.replaced.is("belief") {
			continue
		}
		buildsOnIt, isField := d.replaced.started, strings.Contains(d.Name, ".")
		plain, _ := plainValue(d.value)
		_, isSetting := plain.(float64)
		if broken || usedByUser[d.Name] && !buildsOnIt && !isField && !isSetting {
			c.warn(d.Place, "replaces-shipped", "this replaces the shipped %s (%v), which the shipped policy uses; if that is not meant, rename yours",
				d.Name, d.replaced.Place)
		}
	}
}
