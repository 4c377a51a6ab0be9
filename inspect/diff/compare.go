package diff

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/bdsl-lang/bdsl/inspect/replay"
	"github.com/bdsl-lang/bdsl/internal/parallel"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/runtime/policy"
	"github.com/bdsl-lang/bdsl/store"
	"github.com/bdsl-lang/bdsl/store/local"
)

// A Side is one of the two ways of deciding.
type Side struct {
	Policy   *policy.Policy
	Projects engine.Projects // for the log, whose calls were made on this machine; may be nil
	replay.Settings
}

// A Comparison is two sides. Both believe that they live where Governor says.
type Comparison struct {
	Old, New Side
	Governor engine.Governor
}

// Transcripts plays each session by both sides, as bdsl replay would.
func (c *Comparison) Transcripts(source replay.Source) iter.Seq2[Played, error] {
	before, after := replay.NewPlayer(c.Old.Policy, c.Governor), replay.NewPlayer(c.New.Policy, c.Governor)
	return replay.Map(source, func(s *replay.Session) Played {
		was, now := before.Play(s, c.Old.Settings), after.Play(s, c.New.Settings)
		played := Played{Err: cmp.Or(was.Err, now.Err)}
		later := slices.Concat(now.Calls, now.Named)
		for i, earlier := range slices.Concat(was.Calls, was.Named) {
			pair := c.pair(&earlier.Event, &earlier.Reply, &later[i].Reply)
			if pair.Old.Action != pair.New.Action {
				pair.Record = &engine.Record{Event: earlier.Event}
				event := &pair.Record.Event
				event.Session = s.ID
				for _, side := range []Side{c.Old, c.New} {
					event.Input, _ = engine.MaskerOf(side.Policy, event).MaskJSON(event.Input)
				}
			}
			played.Pairs = append(played.Pairs, pair)
		}
		return played
	})
}

// compared lists the types of event that are decided again.
var compared = []string{wire.Call, wire.Decide}

// pair orders a named decision's actions as the new policy does or, if it lacks one of them, as the old did.
func (c *Comparison) pair(event *wire.Event, was, now *wire.Reply) Pair {
	pair := Pair{Old: was, New: now}
	if event.Type == wire.Call {
		pair.Tighter = wire.Strictness(now.Action) - wire.Strictness(was.Action)
		return pair
	}
	pair.Decision = event.Decision
	for _, side := range []Side{c.New, c.Old} {
		if d := side.decision(event); d != nil && d.Strictness(was.Action) >= 0 && d.Strictness(now.Action) >= 0 {
			pair.Tighter = d.Strictness(now.Action) - d.Strictness(was.Action)
			break
		}
	}
	return pair
}

func (side *Side) decision(event *wire.Event) *policy.Decision {
	if d := policy.Find(side.Policy.Decisions, event.Decision); d != nil || side.Projects == nil {
		return d
	}
	if project := side.Projects(engine.Whereabouts{Root: event.Root, Cwd: event.Cwd}); project != nil {
		return policy.Find(project.Decisions, event.Decision)
	}
	return nil
}

// Played is the verdicts of one session, and the first event of it that was refused.
type Played struct {
	Pairs []Pair
	Err   error
}

// LookBack is how many of the log's latest records a change to the policy is tried on, while the user waits.
const LookBack = 10_000

// Log decides again the calls and named decisions of s that the filter picks, with what s has learned.
// It holds a few sessions at a time.
func (c *Comparison) Log(s *store.Store, filter store.Filter, add func(Pair)) error {
	before, err := local.Inspect(c.Old.Policy, c.Old.Projects, c.Governor, s)
	if err != nil {
		return err
	}
	after, err := local.Inspect(c.New.Policy, c.New.Projects, c.Governor, s)
	if err != nil {
		return err
	}
	play := func(first firstCall) Played {
		if first.err != nil {
			return Played{Err: first.err}
		}
		return c.session(s, first, before.Rehearse(), after.Rehearse())
	}
	for played := range parallel.Map(firstCalls(s, filter), play) {
		if played.Err != nil {
			return played.Err
		}
		for _, pair := range played.Pairs {
			add(pair)
		}
	}
	return nil
}

type firstCall struct {
	session string
	seq     int64
	err     error
}

// firstCalls yields the first call that the filter picks in each session.
func firstCalls(s *store.Store, filter store.Filter) iter.Seq[firstCall] {
	filter.Types = compared
	return func(yield func(firstCall) bool) {
		seen := map[string]bool{}
		for record, err := range s.Outlines(filter) {
			if err != nil {
				yield(firstCall{err: err})
				return
			}
			if name := record.Event.Session; !seen[name] {
				if seen[name] = true; !yield(firstCall{session: name, seq: record.Seq}) {
					return
				}
			}
		}
	}
}

// session compares a session's calls from the first on.
func (c *Comparison) session(s *store.Store, first firstCall, before, after engine.Rehearsal) (played Played) {
	if err := cmp.Or(before.Resume(s, first.session, first.seq), after.Resume(s, first.session, first.seq)); err != nil {
		return Played{Err: err}
	}
	for record, err := range s.Session(engine.Part{Session: first.session, After: first.seq - 1}) {
		if err != nil {
			return Played{Err: err}
		}
		if slices.Contains(compared, record.Event.Type) {
			event := before.Recorded(record)
			pair := c.pair(event, c.Old.try(before, *event), c.New.try(after, *event))
			pair.Record, pair.Trimmed = record, event.Trimmed
			played.Pairs = append(played.Pairs, pair)
		}
		if err := cmp.Or(before.Restore(record), after.Restore(record)); err != nil {
			return Played{Err: err}
		}
	}
	return played
}

func (side *Side) try(rehearsal engine.Rehearsal, event wire.Event) *wire.Reply {
	dials := map[string]any{}
	if side.Profile == "" { // a host's own overrides would hide the profile that was asked about
		maps.Copy(dials, event.Dials)
	}
	maps.Copy(dials, side.Dials)
	event.Profile, event.Dials = cmp.Or(side.Profile, event.Profile), dials
	reply, _ := rehearsal.Try(&event) // a call always gets a reply, and a decision that the policy lacks has no action
	return &reply
}
