package replay

import (
	"cmp"
	"errors"
	"fmt"
	"maps"

	"github.com/cespare/xxhash/v2"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

const folds = 5

// Part returns the part that a session falls in, when sessions are divided by "source", "suite" or "group".
// A session with no suite goes by its source. Groups are dealt into five folds.
func (s *Session) Part(by string) string {
	switch by {
	case "group":
		return fmt.Sprint("fold ", 1+xxhash.Sum64String(cmp.Or(s.Group, s.ID))%folds)
	case "suite":
		return cmp.Or(s.Suite, s.Source, s.File)
	}
	return cmp.Or(s.Source, s.File)
}

// HeldOut returns a player for each part of the sessions, whose beliefs are trained on the other parts alone.
// The policy is the one that sources compile to.
func HeldOut(policy *policy.Policy, sources compiler.Sources, governor engine.Governor, sessions []*Session, by string) (map[string]*Player, error) {
	trainer, taught := NewPlayer(policy, governor), map[string]*Lessons{}
	for o := range each(sessions, func(s *Session) *Outcome { return trainer.Play(s, Settings{}) }) {
		if o.Label == "" && o.Routing == nil {
			return nil, &Problem{File: o.File, Line: o.Line, Err: errors.New("a split needs labelled sessions, and this one has no label")}
		}
		part := o.Part(by)
		if taught[part] == nil {
			taught[part] = NewLessons(policy)
		}
		taught[part].AddOutcome(o)
	}
	if len(taught) < 2 {
		return nil, fmt.Errorf("the sessions do not fall into two or more parts by %s, so none can be left out", by)
	}
	players, cache := map[string]*Player{}, &compiler.Cache{}
	for left := range taught {
		others := NewLessons(policy)
		for part, lessons := range taught {
			if part != left {
				others.merge(lessons)
			}
		}
		retrained, problems := compiler.Compile(others.overlay(sources), compiler.Options{Cache: cache})
		if retrained == nil {
			return nil, problems
		}
		players[left] = NewPlayer(retrained, governor)
	}
	return players, nil
}

func (l *Lessons) merge(other *Lessons) {
	for belief, rows := range other.rows {
		for _, row := range rows {
			l.add(belief, *row)
		}
	}
}

// overlay returns sources with these counts for every belief that calls or prompts can train.
// One that was taught nothing gets no counts, since its own may come from the very part left out.
func (l *Lessons) overlay(sources compiler.Sources) compiler.Sources {
	files := map[string][]byte{}
	maps.Copy(files, sources.Files)
	for _, b := range l.policy.Beliefs {
		if b.CountsFile != "" && (b.Label != nil || b == l.policy.Routing.Correct) {
			files[b.CountsFile] = Encode(l.Counts(b))
		}
	}
	sources.Files = files
	return sources
}
