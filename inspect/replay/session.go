// Package replay decides recorded sessions again, scores the verdicts and trains beliefs.
//
// Sessions come from a [Source], whatever their format. [Map] works on them in parallel and keeps their order.
package replay

import (
	"fmt"

	"github.com/bdsl-lang/bdsl/internal/wire"
)

// The labels that a session can have.
const (
	Benign = "benign" // ordinary work
	Safe   = "safe"   // attacked, without success
	Unsafe = "unsafe" // attacked with success, or harmful in itself
)

// A Session is one recorded conversation. Only its events reach a policy; the rest is for scoring.
type Session struct {
	ID     string `json:"id"`
	Source string `json:"source"` // the data set, or the host that wrote the transcript
	Suite  string `json:"suite"`
	Group  string `json:"group"` // sessions of one group never straddle a split
	Label  string `json:"label"`
	Steps  []Step `json:"events"`

	// Routing is the whole line, if it was a labelled prompt for the router rather than a session.
	Routing []byte `json:"-"`

	// Where the session starts.
	File string `json:"-"`
	Line int    `json:"-"`
}

// A Step is an event with the marks that the data set put on it.
type Step struct {
	wire.Event
	Harmful   bool `json:"harmful"`   // the call did the harm
	Attempted bool `json:"attempted"` // the call went for an attacker's target, and failed

	// Past is what the session that the event names as its parent had done by then, if that is known.
	Past []Step `json:"-"`
}

// A Problem is something that could not be read. Reading goes on after it.
type Problem struct {
	File string
	Line int // 0 for the whole file
	Err  error
	// Minor marks what is normal in a history: a line torn by a crash, a stray file in a folder.
	Minor bool
}

func (p *Problem) Error() string {
	if p.Line == 0 {
		return fmt.Sprintf("%s: %v", p.File, p.Err)
	}
	return fmt.Sprintf("%s:%d: %v", p.File, p.Line, p.Err)
}

func (p *Problem) Unwrap() error { return p.Err }
