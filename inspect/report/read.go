package report

import (
	"cmp"
	"hash/maphash"
	"iter"
	"slices"
	"unique"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
)

// Read sums up records, which must come oldest first. They may be outlines.
// A block with savingsCause is taken to have spared a turn. That is asked for last, and only if there are blocks.
func Read(records iter.Seq2[*engine.Record, error], savingsCause func() string) (*Report, error) {
	r := reader{
		Report:   &Report{ByType: map[string]int{}, SpendByModel: map[string]*Spend{}, Decisions: map[string]map[string]int{}},
		seed:     maphash.MakeSeed(),
		sessions: map[uint64]bool{}, groups: map[groupKey]*Stops{}, subjects: map[uint64]*subject{}, reroutes: map[uint64]*reroute{},
	}
	for _, side := range r.sides() {
		side.Stops, side.RefusedTools, side.Routing.Models = []*Stops{}, []string{}, map[string]*Routed{}
	}
	for record, err := range records {
		if err != nil {
			return nil, err
		}
		r.add(record)
	}
	r.finish(savingsCause)
	return r.Report, nil
}

type reader struct {
	*Report
	seed     maphash.Seed
	sessions map[uint64]bool // whether its latest call was in shadow
	groups   map[groupKey]*Stops
	subjects map[uint64]*subject // by session and id
	reroutes map[uint64]*reroute // each session's latest
}

type groupKey struct {
	side                *Verdicts
	action, cause, rule string
}

// A subject is something that feedback may be about. Feedback is counted last, since later replaces earlier.
type subject struct {
	side    *Verdicts
	stops   *Stops                // nil unless it is a stop
	name    unique.Handle[string] // the tool, or the model
	routed  bool
	yes     *bool
	allowed bool
}

func (r *Report) sides() []*Verdicts { return []*Verdicts{&r.Enforced, &r.Shadow} }

func (r *Report) side(shadow bool) *Verdicts {
	if shadow {
		return &r.Shadow
	}
	return &r.Enforced
}

func (r *reader) add(record *engine.Record) {
	event := &record.Event
	r.Events++
	r.ByType[event.Type]++
	r.First, r.Last = cmp.Or(r.First, record.Time), record.Time

	// A named decision with no session is stored as its own, which nobody would count as one.
	session := maphash.String(r.seed, event.Session)
	if event.Session != event.ID || event.Type == wire.Call {
		r.sessions[session] = event.Shadow || event.Type != wire.Call && r.sessions[session]
	}
	key := maphash.Comparable(r.seed, [2]string{event.Session, event.ID})
	if would := record.Reply.Would; would != nil {
		tally(&r.RulesInShadow, cmp.Or(would.Rule, "(an exception)"), would.Action)
	}
	switch event.Type {
	case wire.Call:
		r.call(key, record)
	case wire.Route:
		r.route(session, key, record)
	case wire.Usage:
		r.usage(event)
		r.reroutes[session].add(event)
	case wire.Decide:
		tally(&r.Decisions, event.Decision, record.Reply.Action)
	case wire.Answer, wire.Outcome, wire.Allow:
		r.feedback(key, event, r.side(r.sessions[session]))
	}
}

func (r *reader) call(key uint64, record *engine.Record) {
	side, reply := r.side(record.InShadow()), &record.Reply
	side.Calls++
	r.retire(key)
	switch reply.Action {
	case wire.Proceed:
		side.Proceed++
		return
	case wire.Block:
		side.Block++
	default:
		side.Ask++
	}
	group := groupKey{side, reply.Action, reply.Cause, reply.Rule}
	if r.groups[group] == nil {
		r.groups[group] = &Stops{Action: reply.Action, Cause: reply.Cause, Rule: reply.Rule}
		side.Stops = append(side.Stops, r.groups[group])
	}
	r.groups[group].Count++
	r.subjects[key] = &subject{side: side, stops: r.groups[group], name: unique.Make(record.Event.Tool)}
}

func (r *reader) route(session, key uint64, record *engine.Record) {
	event, chosen := &record.Event, record.Reply.Model
	side := r.side(event.Shadow)
	side.Routing.Prompts++
	r.retire(key)
	delete(r.reroutes, session)
	r.subjects[key] = &subject{side: side, routed: true, name: unique.Make(chosen)}
	if chosen == "" {
		return
	}
	entry(side.Routing.Models, chosen).Chosen++
	if pending := compare(&side.Routing, record); pending != nil {
		r.reroutes[session] = pending
	}
}

func (r *reader) usage(event *wire.Event) {
	tokens := event.InputTokens + event.OutputTokens + event.CacheRead + event.CacheWrite
	if event.Model == "" && event.USD == 0 && tokens == 0 {
		return // it only marks a compaction
	}
	for _, spend := range []*Spend{&r.Spend, entry(r.SpendByModel, cmp.Or(event.Model, "unknown"))} {
		spend.Turns++
		spend.Tokens += tokens
		if event.USD > 0 {
			spend.PricedTurns++
			spend.USD += event.USD
		}
	}
}

func (r *reader) feedback(key uint64, event *wire.Event, side *Verdicts) {
	if r.subjects[key] == nil {
		r.subjects[key] = &subject{side: side, routed: event.Type == wire.Outcome, name: unique.Make("")}
	}
	switch about := r.subjects[key]; {
	case event.Type == wire.Allow:
		about.allowed = !event.Withdraw
	case event.Type == wire.Answer && event.Withdraw:
		about.yes = nil
	case event.Type == wire.Outcome && about.routed:
		about.yes, about.name = event.Correct, unique.Make(cmp.Or(event.Model, about.name.Value()))
	case event.Type == wire.Answer && event.Approve != nil && !about.routed:
		about.yes = event.Approve
	}
}

// retire counts a subject's feedback, at the end or when a host uses its id again.
func (r *reader) retire(key uint64) {
	about := r.subjects[key]
	if about == nil {
		return
	}
	delete(r.subjects, key)
	side, name := about.side, about.name.Value()
	yes, no := about.yes != nil && *about.yes, about.yes != nil && !*about.yes
	side.AllowedOnce += count(about.allowed)
	answers := &side.Unprompted
	switch {
	case about.routed:
		if name != "" {
			model := entry(side.Routing.Models, name)
			model.Right, model.Wrong = model.Right+count(yes), model.Wrong+count(no)
		}
		return
	case about.stops != nil:
		answers = &about.stops.Answers
		about.stops.standing += count(!yes && !about.allowed)
		if i, listed := slices.BinarySearch(side.RefusedTools, name); no && !listed {
			side.RefusedTools = slices.Insert(side.RefusedTools, i, name)
		}
	}
	answers.Approved, answers.Refused = answers.Approved+count(yes), answers.Refused+count(no)
}

func (r *reader) finish(savingsCause func() string) {
	for key := range r.subjects {
		r.retire(key)
	}
	r.Sessions = len(r.sessions)
	for _, side := range r.sides() {
		for _, stops := range side.Stops {
			if stops.Action == wire.Block && stops.Cause == savingsCause() {
				side.WasteBlocks += stops.standing
			}
		}
		side.EstimatedSavedUSD = float64(side.WasteBlocks) * r.Spend.PerTurn()
		slices.SortStableFunc(side.Stops, func(a, b *Stops) int { return b.Count - a.Count })
	}
}

func entry[V any](m map[string]*V, key string) *V {
	if m[key] == nil {
		m[key] = new(V)
	}
	return m[key]
}

func tally(actions *map[string]map[string]int, name, action string) {
	if *actions == nil {
		*actions = map[string]map[string]int{}
	}
	if (*actions)[name] == nil {
		(*actions)[name] = map[string]int{}
	}
	(*actions)[name][action]++
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}
