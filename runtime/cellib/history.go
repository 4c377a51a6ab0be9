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
	ResultLikeness = "result.likeness" // and alike if these are
	ResultWaits    = "result.waits"    // the call waited, or found a job unfinished
	CallFamily     = "call.family"     // calls are variants of one another if these are equal
	ResultFailure  = "result.failure"  // errors are the same if these are equal; '' for none
)

func historyInputs() []Input {
	repeats := func(name, doc string, get func(h *session.History, call uint64) int) Input {
		return Input{Name: name, Doc: doc, Type: types.IntType, When: WithCall, Needs: []string{CallIdentity},
			Get: func(s *Scope, needs []ref.Val) ref.Val {
				return types.Int(get(&s.Session.History, s.Identity(needs[0])))
			}}
	}
	return []Input{
		repeats("history.runs", "How often this same call has run since the latest prompt or compaction.",
			func(h *session.History, call uint64) int { return h.Of(call).Runs }),
		repeats("history.same_results", "How many of its latest runs gave one result, with nothing changed since.",
			func(h *session.History, call uint64) int { return h.Of(call).SameResults }),
		repeats("history.all_runs", "Like history.runs, but through compactions.",
			func(h *session.History, call uint64) int { return h.Like(call).Runs }),
		repeats("history.like_results", "Like history.same_results, but by result.likeness, and through compactions.",
			func(h *session.History, call uint64) int { return h.Like(call).SameResults }),
		{
			Name: "history.same_errors", Doc: "How many of the latest calls of this call.family met one error, with no edit since.",
			Type: types.IntType, When: WithCall, Needs: []string{CallFamily},
			Get: func(s *Scope, needs []ref.Val) ref.Val {
				return types.Int(s.Session.History.SameErrors(s.Hasher.Hash(needs[0])))
			},
		},
		boolInput("history.failing", "Whether the latest call of any call.family met an error, with no edit since.", WithCall,
			func(s *Scope) bool { return s.Session.History.Failing() }),
		input("history.idle_waits", "How many waits have ended since an edit, or a result like none before.", types.IntType, WithCall,
			func(s *Scope) int { return s.Session.History.IdleWaits() }, whole),
		input("history.since_approval", "For each rule whose ask was approved since the latest prompt, how many results have followed.",
			types.NewMapType(types.StringType, types.IntType), WithCall,
			func(s *Scope) map[string]int { return s.Session.History.SinceApproval() },
			func(since map[string]int) ref.Val { return types.DefaultTypeAdapter.NativeToValue(since) }),
		textInput("call.agent", "The subagent that makes the call, or ''.", WithCall, func(s *Scope) string { return s.Call.Agent }),
		textsInput("call.hints", "What the tool's server warns of, behind bdsl mcp: destructive, open-world.", WithCall,
			func(s *Scope) []string { return slices.Clone(s.Call.Hints) }).few(),
		textsInput("call.supplied", "The features whose values the event supplies.", WithCall,
			func(s *Scope) []string {
				if len(s.Call.Features) == 0 {
					return nil // without the iterator's allocations
				}
				return slices.Sorted(maps.Keys(s.Call.Features))
			}).few(),
		textInput("history.last_tool", "The tool of the call before, or ''.", WithCall,
			func(s *Scope) string { return s.Session.History.LastTool() }),
		input("history.same_tool", "How many of the last five calls used this tool.", types.IntType, WithCall,
			func(s *Scope) int { return s.Session.History.Uses(s.Call.Tool) }, whole),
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
