package compiler

import (
	"github.com/bdsl-lang/bdsl/compiler/internal/celgraph"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/stdlib/secrets"
)

// A Policy is a compiled policy. Nothing changes it, so any number of events may use it at once.
// Its lists hold the shipped definitions first, and each file's in their order.
type Policy struct {
	Hash  string // of the sources
	Graph *runtime.Graph

	// Unloaded is why the user's folder is no part of it, though it should be. Only calls that are ReadOnly may then proceed.
	Unloaded error
	ReadOnly *runtime.Node

	Dials          []*Dial
	Profiles       []*Profile
	DefaultProfile *Profile

	Features  []*Feature
	Beliefs   []*Belief
	Rules     []*Rule
	Decisions []*Decision
	ToolCall  *Decision

	// What a session remembers.
	Counters                                                 []*Counter
	Sources                                                  []*TaintSource
	Sinks                                                    []Named
	Flows                                                    *runtime.Node // taint.flows
	CallIdentity, CallChanges, CallMayChange, ResultIdentity *runtime.Node

	Secrets                   *secrets.Masker
	CallCommand, CallCommands *runtime.Node // which secrets are also looked for in

	Routing *Routing
	Judges  *Judges
	Results *Results
	Tests   []*Test

	cel *celgraph.Compiler
}

// Named is what every definition has.
type Named struct {
	Name    string
	Doc     string
	Place   lang.Span // of the name
	Shipped bool      // the user's folder has not replaced it
}

func (n Named) named() string { return n.Name }

// Find returns the item with this name, or nil.
func Find[T any, P interface {
	*T
	named() string
}](items []P, name string) P {
	for _, item := range items {
		if item.named() == name {
			return item
		}
	}
	return nil
}

// Names returns the names of items.
func Names[P interface{ named() string }](items []P) []string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = item.named()
	}
	return names
}
