package engine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/internal/wire/wirejson"
	"github.com/bdsl-lang/bdsl/runtime/policy"
	"github.com/bdsl-lang/bdsl/stdlib/shell"
)

// A Forgetting says which answers are to be dropped. The zero value drops none.
type Forgetting struct {
	Like    int64  `json:"like,omitempty"`    // the number of a decision: those about calls like it
	Project string `json:"project,omitempty"` // a folder: those given in the project that holds it
	All     bool   `json:"all,omitempty"`
}

// Forgets returns what a forgetting drops from the evidence: the answers that it picks, with all else that they taught.
// The record is the one that it names.
func (e *Engine) Forgets(f Forgetting, record *Record, evidence []Evidence) ([]Evidence, error) {
	picks := func(Tally) bool { return false }
	switch {
	case f.All:
		picks = e.isAnswer
	case f.Project != "":
		project := innermostProject(f.Project, evidence)
		picks = func(t Tally) bool { return t.Kind == Shape && t.Subject == project && project != "" }
	case record != nil && record.Event.Type != wire.Call && record.Event.Type != wire.Decide:
		return nil, fmt.Errorf("%w: record %d is not a call or a named decision: its type is %s", ErrInvalid, record.Seq, record.Event.Type)
	case record != nil:
		picks = e.bearsOn(record)
	}
	picked := map[string]bool{}
	for _, piece := range evidence {
		picked[piece.verdict()] = picked[piece.verdict()] || picks(piece.Tally) && !e.isUsage(piece.Tally)
	}
	return slices.DeleteFunc(evidence, func(piece Evidence) bool {
		// An answer about a script stays for its other shapes.
		return !picked[piece.verdict()] || piece.Kind == Shape && piece.Context[sessionKey] == "" && !picks(piece.Tally)
	}), nil
}

// verdict returns what the keys of all evidence from one decision share.
func (e Evidence) verdict() string {
	if first := strings.Index(e.Key, answerMark); first == verdictKeyLength {
		return e.Key[:first]
	}
	return e.Key
}

// Summarise returns how many decisions some evidence is about, and the shapes that it names.
func Summarise(evidence []Evidence) (answers int, shapes []string) {
	verdicts, named := map[string]bool{}, map[string]bool{}
	for _, piece := range evidence {
		if piece.Yes+piece.No == 0 {
			continue
		}
		verdicts[piece.verdict()] = true
		if shape := piece.Context[shapeKey]; piece.Kind == Shape && piece.Context[sessionKey] == "" && !strings.HasPrefix(shape, hashMark) {
			named[shape] = true
		}
	}
	return len(verdicts), slices.Sorted(maps.Keys(named))
}

// isAnswer tells what answers taught from what routing has learned.
func (e *Engine) isAnswer(t Tally) bool {
	return t.Kind == Shape || t.Kind == Ledger ||
		slices.ContainsFunc(e.Policy().Decisions, func(d *policy.Decision) bool { return policy.Find(d.Beliefs, t.Belief) != nil })
}

// isUsage reports whether a tally is a session's running sum of what its turns used, which nobody has answered.
func (e *Engine) isUsage(t Tally) bool {
	b := policy.Find(e.Policy().Beliefs, t.Belief)
	return b != nil && b.Usage != ""
}

func innermostProject(dir string, evidence []Evidence) (project string) {
	for _, piece := range evidence {
		if piece.Kind == Shape && len(piece.Subject) > len(project) && shell.Within(dir, piece.Subject) {
			project = piece.Subject
		}
	}
	return project
}

// bearsOn returns a test for the answers about a record's shapes in its project, or about the whole of its context.
func (e *Engine) bearsOn(record *Record) func(Tally) bool {
	noted, project, hashes := record.noted(), record.Project(), map[string]bool{}
	wider := map[string]bool{} // of which only refusals bear on it
	all := slices.Concat(noted.Shapes.Call, noted.Shapes.Destinations)
	for _, found := range noted.Shapes.Rules {
		all = append(all, found.Shapes...)
	}
	for _, shape := range all {
		hashes[e.storedHash(shape)] = true
		for _, start := range starts(shape) {
			wider[e.hashed(start)] = true
		}
	}
	decision := cmp.Or(policy.Find(e.Policy().Decisions, record.Event.Decision), e.Policy().ToolCall)
	return func(t Tally) bool {
		if t.Kind == Shape {
			hash := e.storedHash(t.Context[shapeKey])
			return t.Subject == project && (hashes[hash] || wider[hash] && t.No > 0)
		}
		b := policy.Find(decision.Beliefs, t.Belief)
		if b == nil || t.Context[byRule] != "" || t.Context[byShape] != "" || t.Subject != noted.Subjects[b.Name] {
			return false
		}
		return !slices.ContainsFunc(b.Features, func(f *policy.Feature) bool {
			return cmp.Or(t.Context[f.Name], f.Values[f.Else]) != cmp.Or(record.Reply.Features.Get(f.Name), f.Values[f.Else])
		})
	}
}

// noted returns a record's change, with no shapes if it has none or cannot be read.
func (r *Record) noted() change {
	noted := change{Shapes: &shapes{}}
	_ = wirejson.Unmarshal(r.Change, &noted)
	return noted
}

// Project returns the folder to which answers about a recorded call are tied.
func (r *Record) Project() string { return r.noted().Shapes.project(&r.Event) }

// HadPrecedent reports whether earlier answers about a recorded call's shapes had a part in its verdict.
func (r *Record) HadPrecedent() bool { return r.noted().Shapes.Precedent }
