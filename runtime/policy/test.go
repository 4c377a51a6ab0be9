package policy

import (
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/lang"
)

// A Test is a short session, and what the policy should make of it.
type Test struct {
	Named
	Steps []Step
}

// A Step sends an event or, if Want is not nil, checks the reply to the latest one.
type Step struct {
	Place lang.Span
	Event wire.Event
	Want  *Want
}

// Want is what a reply must hold.
type Want struct {
	Action   string            // "" for any; [Stop] for any but the loosest
	Fields   map[string]string // by option name
	Features map[string]string
}

// Stop is the wanted action that any but the loosest satisfies.
const Stop = "stop"
