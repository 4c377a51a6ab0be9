package engine

import (
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/bdsl-lang/bdsl/internal/wire"
)

// What can become of leave to run a call once.
const (
	Pending   = "pending"
	Used      = "used"
	Lapsed    = "lapsed" // its session ended first
	Withdrawn = "withdrawn"
)

// An Allowance is where an allow event stands.
type Allowance struct {
	State string `json:"state"`
	By    int64  `json:"by,omitempty"` // the record that settled it
}

// AllowanceOf follows an allow event's record through the later ones of its session.
func AllowanceOf(granted *Record, later iter.Seq2[*Record, error]) (*Allowance, error) {
	identity := granted.noted().Allowed
	for record, err := range later {
		if err != nil {
			return nil, err
		}
		switch noted := record.noted(); {
		case record.Event.Type == wire.End:
			return &Allowance{Lapsed, record.Seq}, nil
		case noted.Excused && noted.Call.Identity == identity:
			return &Allowance{Used, record.Seq}, nil
		case record.Event.Withdraw && noted.Allowed == identity:
			return &Allowance{Withdrawn, record.Seq}, nil
		}
	}
	return &Allowance{State: Pending}, nil
}

func (t *turn) allow() error {
	about, err := t.subject()
	if err != nil {
		return err
	}
	if managed := about.reply.Managed; managed != nil && managed.Action == about.reply.Action {
		return fmt.Errorf("%w: the managed policy stopped this call, and no allowance lifts that", ErrInvalid)
	}
	if about.held {
		t.event = new(*t.event)
		t.event.Approve = new(true)
		if err := t.answer(); err != nil {
			return err
		}
	}
	t.change.Allowed, t.repeated = about.identity, about.excused && about.era == t.past.era
	return nil
}

// withdraw takes back an allowance, or all that answers have taught about a verdict.
func (t *turn) withdraw() error {
	about, err := t.subject()
	if err != nil {
		return err
	}
	if t.event.Type == wire.Allow {
		if !t.past.allowed[about.identity] {
			return fmt.Errorf("%w: there is no allowance to withdraw: it has been used, or has lapsed", ErrInvalid)
		}
		if t.change.Allowed = about.identity; !about.held {
			return nil
		}
	}
	if err := t.recallLessons(about); err != nil {
		return err
	}
	pupils := map[string]bool{}
	for _, lesson := range about.taught {
		pupils[pupilOf(lesson, about.taught)] = true
	}
	for _, pupil := range slices.Sorted(maps.Keys(pupils)) {
		t.teach(about, pupil, nil)
	}
	return nil
}
