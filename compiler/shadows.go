package compiler

import "github.com/bdsl-lang/bdsl/runtime/policy"

func shadowForms() []Form {
	return []Form{{
		Name: "shadow", Usage: "(shadow RULE)", compile: compileShadow,
		Doc: "Tries a rule out: it changes no verdict, and the log notes what it would have done.",
	}}
}

// A shadow is the definition of the rule that it names.
type shadow struct{ rule *definition }

func compileShadow(d *definition) any { return shadow{d.mention("rule", d.node.Items[1])} }

func (c *compiler) linkShadows() {
	for d, s := range definitionsOf[shadow](c) {
		if s.rule == nil {
			continue
		}
		rule, compiled := s.rule.value.(*policy.Rule)
		if s.rule.Layer == policy.Managed && d.Layer > policy.Managed {
			c.warn(d.Place, Managed, "%s is a managed rule (%v), which cannot be put in shadow and stays in force", d.Name, s.rule.Place)
		} else if compiled {
			rule.Shadow = true
		}
	}
}
