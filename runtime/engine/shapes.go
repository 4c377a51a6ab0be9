package engine

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/bdsl-lang/bdsl/internal/page"
	"github.com/bdsl-lang/bdsl/internal/safetext"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// Limits on what is kept of one call's shapes.
const (
	maxShapes      = 64
	maxShapeLength = 200 // bytes; a longer one is kept as its hash
)

// shapes is what an answer about a call would be about. It is noted at once, as the input is gone by then.
type shapes struct {
	Project      string       `json:"project,omitempty"` // unless the event says it
	Call         []string     `json:"call,omitempty"`
	Blamed       []string     `json:"blamed,omitempty"` // those of Call that a refusal is about, if not all
	Destinations []string     `json:"to,omitempty"`
	Rules        []ruleShapes `json:"rules,omitempty"`     // that were weighed
	Precedent    bool         `json:"precedent,omitempty"` // one of them had been answered
}

func (s *shapes) project(call *wire.Event) string { return cmp.Or(s.Project, call.Root, call.Cwd) }

type ruleShapes struct {
	Rule   string   `json:"rule"`
	Shapes []string `json:"shapes"` // the gravest first
}

// noteShapes remembers the call's shapes. One that cannot be worked out is left out, and no answer will be about it.
func (t *turn) noteShapes() {
	d := t.policy.ToolCall
	if t.event.Type != wire.Call || t.repeated || d.Shapes == nil || t.options.Frozen || t.event.Opaque() || t.event.Exceeded != "" {
		return
	}
	list := func(n *runtime.Node) []string {
		texts, _ := cellib.StringsOf(t.frame.Eval(n).CEL())
		return t.storableShapes(texts)
	}
	noted := &shapes{Call: list(d.Shapes.Call), Precedent: t.precedent}
	if len(noted.Call) > 1 {
		if blamed := list(d.Shapes.Blamed); len(blamed) < len(noted.Call) {
			noted.Blamed = blamed
		}
	}
	if t.reply.Action != wire.Proceed || t.approved.shape != "" {
		noted.Destinations = list(d.Shapes.Destinations)
	}
	for _, m := range t.weighed {
		found := []string{m.Gravest().Shape}
		for _, risk := range m.Risks {
			if risk.Shape != found[0] {
				found = append(found, risk.Shape)
			}
		}
		noted.Rules = append(noted.Rules, ruleShapes{m.Name, t.storableShapes(found)})
	}
	if project := t.scope.Project(); project != noted.project(t.event) {
		noted.Project = t.project()
	}
	t.change.Shapes = noted
	t.tellIfQuieted(d)
}

func (t *turn) storableShapes(texts []string) []string {
	stored := make([]string, min(len(texts), maxShapes))
	for i := range stored {
		if stored[i] = texts[i]; strings.HasPrefix(texts[i], hashMark) || t.recording() && !t.mayStore(texts[i]) {
			stored[i] = t.hashed(texts[i])
		}
	}
	return stored
}

// shown returns a shape as it may be shown.
func (t *turn) shown(shape string) string {
	if !t.clean() {
		return "a call with a secret in it"
	}
	return t.sentence(shape)
}

// mayStore is strict: a shape respells a command, so a secret in it might no longer look like one.
func (t *turn) mayStore(shape string) bool {
	return !t.options.OmitInputs && len(shape) <= maxShapeLength && t.clean() && t.storable(shape) == shape
}

// ruleLessons returns what an answer says to the rules that were weighed.
// An approval is of the whole call, and a refusal of what the question was about.
func (t *turn) ruleLessons(about *decided, at time.Time) (lessons []Tally) {
	if about.shapes == nil {
		return nil
	}
	for _, found := range about.shapes.Rules {
		rule, concern := policy.Find(t.policy.Rules, found.Rule), cellib.RuleConcern(found.Rule)
		switch {
		case rule == nil, rule.Unteachable:
		case *t.event.Approve:
			lessons = append(lessons, t.shapeTallies(about, concern, found.Shapes, rule.ByDestination, at)...)
		case about.reply.Rule == rule.Name || about.reply.Action == wire.Proceed:
			lessons = append(lessons, t.shapeTallies(about, concern, found.Shapes[:1], rule.ByDestination, at)...)
		}
	}
	return lessons
}

// asideLessons returns what an answer says of the call's shapes to the beliefs other than its pupil. An approval
// says that the call is neither unwanted nor unsafe, and the refusal of one that ran does not say which it is.
func (t *turn) asideLessons(about *decided, pupil *policy.Belief, at time.Time) (lessons []Tally) {
	if ran := about.reply.Action == wire.Proceed; !ran && (about.settled() || !*t.event.Approve) {
		return nil
	}
	for _, b := range t.policy.ToolCall.Beliefs {
		if b != pupil || about.settled() {
			lessons = append(lessons, t.shapeLessons(about, b, at)...)
		}
	}
	return lessons
}

// shapeLessons returns what an answer says to a belief about the call's shapes.
func (t *turn) shapeLessons(about *decided, b *policy.Belief, at time.Time) []Tally {
	if about.shapes == nil || b.Grain == nil {
		return nil
	}
	texts := about.shapes.Call
	if !*t.event.Approve && len(about.shapes.Blamed) > 0 {
		texts = about.shapes.Blamed
	}
	concern := b.Concern(func(f *policy.Feature) string { return about.reply.Features.Get(f.Name) })
	return t.shapeTallies(about, concern, texts, b.Grain.ByDestination, at)
}

func (t *turn) shapeTallies(about *decided, concern string, texts []string, byDestination bool, at time.Time) (tallies []Tally) {
	for _, shape := range texts {
		tallies = append(tallies, shapeTally(concern, about.project, shape, at, *t.event.Approve))
	}
	for i := 0; byDestination && i < len(about.shapes.Destinations); i++ {
		held := shapeTally(concern, about.project, about.shapes.Destinations[i], at, *t.event.Approve)
		held.Context[sessionKey] = t.sessionMark(about.era)
		tallies = append(tallies, held)
	}
	return tallies
}

// An approval is the first answer that spoke for a call.
type approval struct {
	shape string
	times int // 0 for a destination in this session
}

func (t *turn) noteApproved(shape string, times int) {
	if t.precedent = true; t.approved.shape == "" || times == 0 {
		t.approved = approval{shape, times}
	}
}

// tellIfQuieted tells the user, once in a session, of a call that proceeds only because of their answers.
func (t *turn) tellIfQuieted(d *policy.Decision) {
	if t.approved.shape == "" || t.reply.Action != wire.Proceed || t.change.Excused || t.event.Shadow {
		return
	}
	hash := t.hasher.Hash(t.approved.shape)
	if t.past.told[hash] {
		return
	}
	verdict, weighed, answers, judge := t.reply, t.weighed, t.scope.Answers, t.scope.Judge
	t.reply, t.scope.Answers, t.scope.Judge = wire.Reply{}, nil, nil
	t.frame.Aside(func() { t.decide(d) })
	quieted := t.reply.Action != wire.Proceed && t.reply.Cause != wire.CauseError
	t.reply, t.weighed, t.scope.Answers, t.scope.Judge = verdict, weighed, answers, judge
	if !quieted {
		return
	}
	when := "earlier in this session"
	if t.approved.times > 0 {
		when = page.Count(t.approved.times, "time") + " in this project"
	}
	t.change.Told = hash
	if t.reply.Notice != "" {
		t.reply.Notice += " | " // it ends in a command
	}
	shape := safetext.Cut(t.shown(t.approved.shape), maxShapeLength)
	t.reply.Notice += fmt.Sprintf("Not asking about %q, which you approved %s; to be asked again, run: bdsl forget", shape, when)
}
