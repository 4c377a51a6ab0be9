// Package policy holds a compiled policy, and what each of its parts does at an event.
//
// The compiler fills in a part's fields and has it add its nodes to the graph. From then on nothing
// writes to it. A node's run stands beside the type that it belongs to.
package policy

import (
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/stdlib/consent"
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
	CanAsk    *runtime.Node // whether anybody is there to answer

	// What a session remembers.
	Counters                                                 []*Counter
	Memories                                                 []*Memory
	Sources                                                  []*TaintSource
	Sinks                                                    []Named
	Flows                                                    *runtime.Node // taint.flows
	CallIdentity, CallChanges, CallMayChange, ResultIdentity *runtime.Node
	CallFamily, ResultLikeness, ResultWaits, ResultFailure   *runtime.Node

	Secrets                   *secrets.Masker
	CallCommand, CallCommands *runtime.Node // which secrets are also looked for in
	Private                   *runtime.Node // whether the event's text must stay on this machine

	Likeness Likeness
	Grammar  *consent.Grammar
	Waived   *runtime.Node // at a result, the bans that the user has set aside by letting its call run

	Routing *Routing
	Judges  *Judges
	Results *Results
	Saving  *Saving
	Tests   []*Test

	// For reports and replays: the cause of a stop that spares a turn, and the dial to sweep by default.
	SavingsCause, SweptDial string

	Origins Origins

	// The rules of the managed layer, and of an untrusted project. Either may be nil.
	Managed, Untrusted *Bound
	Project            string // the project folder that it was loaded for, if any
}

// Named is what every definition has.
type Named struct {
	Name  string
	Doc   string
	Place lang.Span // of the name
	Layer Layer
	Pack  string // "" unless it came with one
}

// Shipped reports whether no folder has replaced it.
func (n Named) Shipped() bool { return n.Layer == Shipped }

// Owner names its layer, and its pack if it has one.
func (n Named) Owner() string {
	if n.Pack == "" {
		return n.Layer.String()
	}
	return n.Layer.String() + " pack " + n.Pack
}

func (n Named) named() string { return n.Name }

// An Item is anything that embeds [Named].
type Item interface{ named() string }

// Find returns the item with this name, or nil.
func Find[T any, P interface {
	*T
	Item
}](items []P, name string) P {
	for _, item := range items {
		if item.named() == name {
			return item
		}
	}
	return nil
}

// Names returns the names of items.
func Names[P Item](items []P) []string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = item.named()
	}
	return names
}

// Likeness is the nodes that say, with a [Script], what makes one call like another.
type Likeness struct{ Root, Dir, Kind, Target, Paths, Context, Active *runtime.Node }
