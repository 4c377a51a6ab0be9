package cellib

import (
	"maps"
	"slices"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/bdsl-lang/bdsl/runtime/session"
)

// The definitions by which a policy says what counts as a repeat.
const (
	CallIdentity   = "call.identity"   // calls are the same if these are equal
	CallChanges    = "call.changes"    // after such a call, others may give new results
	CallMayChange  = "call.may_change" // likewise, unless the call is repeated with the same result
	ResultIdentity = "result.identity" // results are the same if these are equal
)

func historyInputs() []Input {
	repeats := func(name, doc string, get func(session.Repeats) int) Input {
		return Input{Name: name, Doc: doc, Type: types.IntType, When: WithCall, Needs: []string{CallIdentity},
			Get: func(s *Scope, needs []ref.Val) ref.Val {
				return types.Int(get(s.Session.History.Of(s.Identity(needs[0]))))
			}}
	}
	return []Input{
		repeats("history.runs", "How often this same call has run since the latest prompt or compaction.",
			func(r session.Repeats) int { return r.Runs }),
		repeats("history.same_results", "How many of its latest runs gave one result, with nothing changed since.",
			func(r session.Repeats) int { return r.SameResults }),
		textInput("call.agent", "The subagent that makes the call, or ''.", WithCall, func(s *Scope) string { return s.Call.Agent }),
		textsInput("call.supplied", "The features whose values the event supplies.", WithCall,
			func(s *Scope) []string {
				if len(s.Call.Features) == 0 {
					return nil // without the iterator's allocations
				}
				return slices.Sorted(maps.Keys(s.Call.Features))
			}),
		nameInput("history.last_tool", "The tool of the call before, or ''.", WithCall,
			func(s *Scope) string { return s.Session.History.LastTool() }),
		input("history.same_tool", "How many of the last five calls used this tool.", types.IntType, WithCall,
			func(s *Scope) int { return s.Session.History.Uses(s.Call.Tool) }, func(n int) ref.Val { return types.Int(n) }),
		textsInput("history.tools", "The tools of the last five calls, oldest first.", WithCall,
			func(s *Scope) []string { return s.Session.History.Tools }),
	}
}

// Identity returns the hash of the event's [CallIdentity], which may be as long as a file and so is hashed once.
func (s *Scope) Identity(identity ref.Val) uint64 {
	if s.identity == 0 {
		s.identity = s.Hasher.Hash(identity)
	}
	return s.identity
}
