package engine

import "github.com/bdsl-lang/bdsl/compiler"

// judgements is what judges said of one verdict.
type judgements struct{}

func (t *turn) prepareJudges()                                  {}
func (t *turn) noteJudgements()                                 {}
func (t *turn) judgeLessons(*decided, *compiler.Belief) []Tally { return nil }
