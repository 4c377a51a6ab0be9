package compiler

import (
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
	"github.com/bdsl-lang/bdsl/runtime/policy"
	"github.com/bdsl-lang/bdsl/stdlib/shell"
)

// unlessSaved reads the paths that a rule would have saved in place of its action.
func (d *definition) unlessSaved(rule *policy.Rule) *runtime.Node {
	n := d.options["unless-saved"]
	if n == nil || rule.Decision == nil {
		return nil
	}
	if rule.Decision.Name != toolCall || rule.Decision.Strictness(rule.Action) == 0 {
		d.reject(n.Span, "bad-option", ":unless-saved is for a rule that asks about or blocks a tool call")
		return nil
	}
	if d.Layer == policy.Managed || d.compiler.untrusted(d.Layer) {
		// The user controls the saved files, and an untrusted project may read none.
		d.compiler.warn(n.Span, "unsaved", "a managed or untrusted rule saves nothing, so %s always counts", d.Name)
		return nil
	}
	return d.expression(asCEL(n), cellib.AtCall, cellib.StringsType)
}

func (c *compiler) linkSaving() *policy.Saving {
	number := func(name string) *runtime.Node { return c.required(name, cellib.AtCall, runtime.NumberType) }
	s := &policy.Saving{
		Files: number("save-max-files"), MB: number("save-max-mb"), Seconds: number("save-max-seconds"),
		TotalMB: number("saved-total-mb"), Days: number("saved-days"),
		Also:     c.required("also-saved", cellib.AtCall, cellib.StringsType),
		Drafts:   c.required("written-whole", cellib.AtCall, cellib.StringsType),
		Obstacle: c.required("cannot-save", cellib.AtCall, runtime.TextType),
	}
	var err error
	if s.Never, err = shell.NewGlobs(c.requiredTable("never-saved")); err != nil {
		_ = c.report(lang.Errorf(lang.Span{}, "bad-pattern", "never-saved: %v", err))
	}
	return s
}
