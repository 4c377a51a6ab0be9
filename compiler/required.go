package compiler

import (
	"github.com/google/cel-go/common/types"

	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
)

// required returns the node of a definition that the engine itself reads.
func (c *compiler) required(name string, when cellib.Occasion, want ...*types.Type) *runtime.Node {
	d, err := c.lookup(ValueSpace, name, lang.Span{})
	if d == nil || err != nil {
		return nil
	}
	at := d.node
	if d.is("define") {
		at = d.args[0]
	}
	return d.lower(d.asValue(), at, when, want...)
}

// requiredConstant is required for a value that is known before any event.
func (c *compiler) requiredConstant(name, what string, want *types.Type) runtime.Value {
	node := c.required(name, anyOccasion, want)
	if node == nil {
		return runtime.Value{}
	}
	v, known := node.Constant()
	if !known {
		_ = c.report(lang.Errorf(c.byName[qualifiedName{ValueSpace, name}].Place, "type", "%s must be %s that does not depend on the event or on a dial", name, what))
	}
	return v
}

func (c *compiler) requiredText(name string) string {
	return c.requiredConstant(name, "a string", runtime.TextType).Text()
}

func (c *compiler) requiredTable(name string) []string {
	table, _ := cellib.StringsOf(c.requiredConstant(name, "a table", cellib.StringsType).CEL())
	return table
}
