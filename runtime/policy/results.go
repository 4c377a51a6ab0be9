package policy

import (
	"github.com/bdsl-lang/bdsl/internal/pattern"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/stdlib/secrets"
)

// Results is the part of a policy that reviews a call's result.
type Results struct {
	Masked  *runtime.Node // whether the result's secrets are masked for the agent
	Secrets []Secret      // those that apply only to some results
	Rules   []*ResultRule // the user's new ones first
	Classes []string
	Advice  map[string]*runtime.Node // by class
}

// A Secret is a pattern for text that must be masked.
type Secret struct {
	secrets.Pattern
	When *runtime.Node // chooses the results that it applies to, if it is only for some
}

// A ResultRule classes the results that it matches, or advises on them.
type ResultRule struct {
	Named
	When            *runtime.Node
	Failure, Advice *runtime.Node // either may be nil
}

// AndMatches returns the node that holds if when does and output matches p, which is expr compiled.
func AndMatches(g *runtime.Graph, when, output *runtime.Node, expr string, p *pattern.Pattern) *runtime.Node {
	return g.Add("and matches "+expr, runtime.BoolType, func(f *runtime.Frame) runtime.Value {
		if v := f.Eval(when); !v.True() {
			return v
		}
		return runtime.Bool(p.MatchString(f.Eval(output).Text()))
	}, when, output)
}
