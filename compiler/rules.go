package compiler

import (
	"slices"

	"github.com/bdsl-lang/bdsl/compiler/partial"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

func ruleForms() []Form {
	return []Form{{
		Name: "rule", Usage: "(rule NAME :then block|ask|proceed :when `CEL` :unless `CEL` :reason \"TEXT\")", Space: "rule", most: unlimited, compile: compileRule,
		Doc: "Settles the calls that it matches. Of the rules that match, the strictest wins, whatever their order.",
		Options: slices.Concat([]Option{{Name: "then", Doc: "The action.", Required: true}}, clauseOptions(), []Option{
			{Name: "overrides", Doc: "The rule, or rules, that do not count for the commands that this one names."},
			{Name: "covers", Doc: "What it lets through or excuses: the commands that it names (the default), or the whole call."},
			{Name: "unless-saved", Doc: "Paths to save before the call, for bdsl undo. The rule counts only if they cannot be saved."},
			{Name: "firm", Doc: "If true, its stops offer no way round, and bdsl allow needs --force."},
			byDestinationOption,
			{Name: "learns", Doc: "If false, its stakes are weighed against the dials, and no answer moves them."},
			{Name: "for", Doc: "The decision that it belongs to; by default, tool-call."},
		}),
	}}
}

func compileRule(d *definition) any {
	rule := &policy.Rule{Named: d.Named}
	when := anyOccasion
	if name := d.options["for"]; name != nil {
		rule.Decision = need[*policy.Decision](d, "decision", name)
	} else if found, err := d.compiler.force(d.compiler.byName[qualifiedName{"decision", toolCall}], d.Place); d.check(err) {
		rule.Decision = found.(*policy.Decision)
	}
	if rule.Decision != nil {
		when = occasionOfDecision(rule.Decision.Name)
		rule.Action = d.oneOf(d.options["then"], rule.Decision.Order...)
	}
	rule.UnlessSaved = d.unlessSaved(rule)
	rule.Firm = knownAs(d, d.options["firm"], false)
	d.checkStakes(rule)
	rule.ByDestination = knownAs(d, d.options[byDestinationOption.Name], false)
	rule.Unteachable = !knownAs(d, d.options["learns"], true)
	rule.CoversCall = d.oneOf(d.options["covers"], "commands", "call") == "call"
	rule.Claim = d.compiler.cel.Borrowed(d.node.Span, func() { rule.Clauses = d.clauses(when) }).Claim
	if !d.failed {
		rule.When = rule.Clauses[0].When
		for _, other := range rule.Clauses[1:] {
			rule.When = d.compiler.cel.Or(rule.When, other.When)
		}
	}
	if !d.failed && !d.Shipped() && rule.Decision.Strictness(rule.Action) == 0 {
		rule.Strings = d.strings(map[*definition]bool{})
	}
	for _, name := range several(d.options["overrides"]) {
		if d.mention("rule", name) == d {
			d.reject(name.Span, "cycle", "a rule cannot override itself")
		}
	}
	return rule
}

// strings returns the strings in a definition and in those that it names. Of the shipped ones only tables count.
func (d *definition) strings(seen map[*definition]bool) (texts []string) {
	skipped := []*lang.Node{d.options["reason"], d.options["doc"]}
	walk(d.node, func(n *lang.Node) {
		if n.Kind == lang.CEL && !slices.Contains(skipped, n) {
			texts = append(texts, d.compiler.cel.Strings(n)...)
		} else if n.Kind == lang.String && !slices.Contains(skipped, n) {
			texts = append(texts, n.Text)
		}
	})
	for _, read := range d.reads {
		if _, isTable := read.value.(partial.List); !seen[read] && read.form.Space == ValueSpace && (isTable || !read.Shipped()) {
			seen[read] = true
			texts = append(texts, read.strings(seen)...)
		}
	}
	return texts
}

func (c *compiler) linkRules() {
	c.Policy.Rules = valuesOf[*policy.Rule](c)
	// Gathered first, since an error below fails the rule that is overridden.
	overrides := map[*policy.Rule][]*definition{}
	for d, rule := range definitionsOf[*policy.Rule](c) {
		for _, name := range several(d.options["overrides"]) {
			overrides[rule] = append(overrides[rule], d.mention("rule", name))
		}
	}
	for _, rule := range c.Policy.Rules {
		rule.Decision.Rules = append(rule.Decision.Rules, rule)
		for _, d := range overrides[rule] {
			other, ok := d.value.(*policy.Rule)
			if !ok {
				continue
			}
			if other.Decision != rule.Decision {
				d.reject(rule.Place, "type", "%s overrides %s, which belongs to another decision", rule.Name, other.Name)
			} else if yieldsTo(rule, other, map[*policy.Rule]bool{}) {
				d.reject(rule.Place, "cycle", "%s and %s override each other, so neither would count", rule.Name, other.Name)
			} else {
				other.OverriddenBy = append(other.OverriddenBy, rule)
			}
		}
	}
}

// yieldsTo reports whether a chain of overrides leads from other to r.
func yieldsTo(r, other *policy.Rule, seen map[*policy.Rule]bool) bool {
	if seen[r] {
		return false
	}
	seen[r] = true
	return slices.ContainsFunc(r.OverriddenBy, func(by *policy.Rule) bool { return by == other || yieldsTo(by, other, seen) })
}
