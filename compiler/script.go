package compiler

import (
	"errors"
	"io"

	"github.com/bdsl-lang/bdsl/compiler/partial"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
)

// ScriptOptions says where a script prints and how its value is written.
type ScriptOptions struct {
	Output io.Writer // for print; nil discards
	JSON   bool
}

// RunScript evaluates a program and returns its last value as text.
// A script is a policy with no unknowns, so all of it folds. An error is a lang.Diagnostics
// unless printing failed.
func RunScript(name string, src []byte, opts ScriptOptions) (string, error) {
	file, faults := lang.Parse(name, src)
	if faults.Failed() {
		return "", faults
	}
	if len(file.Forms) == 0 {
		return "", lang.Diagnostics{lang.Errorf(lang.Span{File: file}, "syntax", "the script has no expression")}
	}
	e := newEvaluator(&runtime.Graph{})
	e.machine.Output = opts.Output
	text, err := e.machine.Run(func() partial.Value {
		return e.machine.Format(e.sequence(file.Forms, &scope{}), opts.JSON)
	})
	if d, ok := errors.AsType[*lang.Diagnostic](err); ok {
		return "", lang.Diagnostics{d}
	}
	if err != nil {
		return "", err
	}
	return text.(string), nil
}

// sequence evaluates top-level forms in order, counting their definitions in top.
func (e *evaluator) sequence(forms []*lang.Node, top *scope) (last partial.Value) {
	for _, n := range forms {
		e.machine.At = n.Span
		switch {
		case n.Head() == "do" && len(n.Items) > 1:
			last = e.sequence(n.Items[1:], top)
		case n.Head() == "define" && len(n.Items) == 3:
			name := e.symbol(n.Items[1], "the name that define binds")
			last = e.sequence(n.Items[2:], top)
			top.visible++
			e.defined[name] = append(e.defined[name], version{int(top.visible), last})
		default:
			now := *top // a function keeps the scope, and must not see later definitions
			last = e.value(n, &now)
		}
	}
	return last
}
