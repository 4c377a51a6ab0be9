package compiler

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/compiler/partial"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// Redefines is the code of the error about a definition that would switch part of an earlier layer off, and does not say so.
const Redefines = "redefines"

// checkReplacements catches a name that is taken by accident, which would quietly change an earlier layer's rules.
func (c *compiler) checkReplacements() {
	for _, latest := range c.definitions {
		for d := latest; d != nil; d = d.replaced {
			if d.started {
				c.checkReplacement(d)
			}
		}
	}
}

func (c *compiler) checkReplacement(d *definition) {
	old := d.replaced
	switch {
	case old == nil && d.deliberate:
		c.warn(d.Place, "unused", "no earlier layer defines %s, so this replaces nothing", d.Name)
	case old == nil && d.is("rule"):
		c.checkSwitchedOff(d)
	case old == nil:
	case d.private && !d.deliberate:
		c.warn(d.Place, "private-name", "%s is private to the shipped policy, and may change in any release", d.Name)
	case d.deliberate, d.reaches(old), d.failed && d.value == nil && d.reads == nil:
	case d.is("rule"):
		if rule, sound := d.value.(*policy.Rule); sound && !d.failed && !rule.IsOff() && !c.binding(old) {
			c.refuseReplacement(d, "switches off the %s rule", "give yours another name", "")
		}
	case d.form.Space != ValueSpace, old.is("dial"), old.is("belief"), strings.Contains(d.Name, "."), !c.readByRule(d):
	default:
		v, _ := c.force(old, d.Place)
		table, isTable := v.(partial.List)
		if _, isSetting := plainValue(v); isTable {
			c.refuseReplacement(d, "drops all that rules read from the %s table", "to add to it write (extend "+d.Name+" ITEM ...)", d.asExtension(table))
		} else if !isSetting {
			c.refuseReplacement(d, "changes what rules read as the %s value", "give yours another name", "")
		}
	}
}

// checkSwitchedOff catches a slip in the name of a rule that was to be switched off. Any other name may be a rule of the user's own, at rest.
func (c *compiler) checkSwitchedOff(d *definition) {
	if rule, sound := d.value.(*policy.Rule); !sound || d.failed || !rule.IsOff() || c.untrusted(d.Layer) {
		return
	}
	var earlier []string
	for other := range definitionsOf[*policy.Rule](c) {
		if other.introducedBy().before(d.author()) {
			earlier = append(earlier, other.Name)
		}
	}
	if meant := lang.Closest(d.Name, earlier); meant != "" {
		c.warn(d.Place, "unused", "no earlier layer has a rule %s, so this switches nothing off; did you mean %q?", d.Name, meant)
	}
}

func (c *compiler) refuseReplacement(d *definition, effect, otherwise, fix string) {
	problem := lang.Errorf(d.node.Span, Redefines, "this %s %s (%v); %s, or if that is meant, write (replace (%s %s ...))",
		fmt.Sprintf(effect, d.replaced.Owner()), d.Name, d.replaced.Place, otherwise, d.form.Name, d.Name)
	if problem.Fix = fix; fix == "" {
		problem.Fix = d.asReplacement()
	}
	problem.Warning = c.sources.lenient(d.Layer)
	_ = c.report(problem)
}

func (d *definition) asReplacement() string { return "(replace " + d.node.Source() + ")" }

// asExtension rewrites a define whose items are all new to a table. One that repeats some of
// them is an edited copy, and one that is empty clears the table: both mean to replace it.
func (d *definition) asExtension(table partial.List) string {
	items, isList := d.value.(partial.List)
	if !isList || len(items) == 0 || len(table) == 0 || !allStrings(items) || !allStrings(table) ||
		slices.ContainsFunc(items, func(item partial.Value) bool { return slices.Contains(table, item) }) {
		return ""
	}
	body := d.args[0]
	if body.Head() != "list" {
		return fmt.Sprintf("(extend %s %s)", d.Name, body.Source())
	}
	return "(extend " + d.Name + body.File.Text[body.Items[0].End:body.End]
}

// readByRule reports whether a rule of an earlier layer depends on d, be it through taint.
func (c *compiler) readByRule(d *definition) bool {
	return slices.ContainsFunc(c.definitions, func(reader *definition) bool {
		return reader.author().before(d.author()) && (reader.is("rule") || reader.is("taint-source") || reader.is("taint-sink")) && reader.reaches(d)
	})
}

// reaches reports whether evaluating d needed other. A rule needs its decision, but does not read it.
func (d *definition) reaches(other *definition) bool {
	seen := map[*definition]bool{}
	for queue := slices.Clone(d.reads); len(queue) > 0; queue = queue[1:] {
		if next := queue[0]; next == other {
			return true
		} else if !seen[next] && !next.is("decision") {
			seen[next], queue = true, append(queue, next.reads...)
		}
	}
	return false
}
