package engine

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unique"

	"github.com/bdsl-lang/bdsl/runtime/cellib"
)

// The context of a tally of kind [Shape]. Its belief is the concern, and its subject the project.
const (
	shapeKey   = "(shape)"
	timeKey    = "(at)"      // a refusal outweighs only the approvals before it
	sessionKey = "(session)" // present if the shape is a destination, and the answer holds for that session alone
)

// precedents holds each answer about a shape of call.
type precedents struct {
	mu       sync.RWMutex
	concerns map[string]*concern
	latest   time.Time // the time of the last answer
	used     atomic.Bool
}

type concern struct {
	shapes map[string][]precedent // by the shape's hash, oldest first
	net    int                    // approvals less refusals
}

type precedent struct {
	at               time.Time
	project, session unique.Handle[string]
	approved         bool
	withdrawn        bool // it takes back an equal one, and so is never kept
}

func (p precedent) forSession() bool { return p.session.Value() != "" }

func (p precedent) sign() int {
	switch {
	case p.forSession():
		return 0
	case p.approved:
		return 1
	}
	return -1
}

// A topic is what precedents are about. Its shape is as it was stored.
type topic struct{ concern, shape string }

// hashMark starts a shape that is stored as its hash, because its text may not be.
const hashMark = "#"

func (e *Engine) hashed(shape string) string {
	return hashMark + strconv.FormatUint(e.hasher.Hash(shape), 36)
}

// storedHash returns the hash of a shape that was stored in either form.
func (e *Engine) storedHash(shape string) string {
	if strings.HasPrefix(shape, hashMark) {
		return shape
	}
	return e.hashed(shape)
}

func precedentOf(tally Tally) precedent {
	at, _ := time.Parse(time.RFC3339Nano, tally.Context[timeKey])
	return precedent{at.UTC(), unique.Make(tally.Subject), unique.Make(tally.Context[sessionKey]), tally.Yes != 0, tally.Yes+tally.No < 0}
}

// count adds answers about a shape, or withdraws them.
func (ps *precedents) count(name, hash string, news []precedent) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	ps.used.Store(true)
	if ps.concerns[name] == nil {
		put(&ps.concerns, name, &concern{shapes: map[string][]precedent{}})
	}
	c := ps.concerns[name]
	answers := slices.Grow(c.shapes[hash], len(news))
	for _, p := range news {
		withdrawn := p.withdrawn
		p.withdrawn = false
		from, _ := slices.BinarySearchFunc(answers, p.at, func(a precedent, at time.Time) int { return a.at.Compare(at) })
		same := from
		for same < len(answers) && answers[same].at.Equal(p.at) && answers[same] != p {
			same++
		}
		switch known := same < len(answers) && answers[same] == p; {
		case withdrawn && known:
			answers, c.net = slices.Delete(answers, same, same+1), c.net-p.sign()
		case !withdrawn && !known:
			answers, c.net = slices.Insert(answers, from, p), c.net+p.sign()
			if p.at.After(ps.latest) {
				ps.latest = p.at
			}
		}
	}
	if c.shapes[hash] = answers; len(answers) == 0 {
		delete(c.shapes, hash)
	}
	if len(c.shapes) == 0 {
		delete(ps.concerns, name)
	}
}

// nextTime dates a new answer after all others, whatever the clocks said that dated those.
func (ps *precedents) nextTime() time.Time {
	ps.mu.RLock()
	defer ps.mu.RUnlock()
	if now := time.Now().UTC(); now.After(ps.latest) {
		return now
	}
	return ps.latest.Add(time.Nanosecond)
}

// of returns the answers about a shape, and the net approvals of its whole concern. The caller holds ps.mu.
func (ps *precedents) of(name, hash string) (answers []precedent, net int) {
	if c := ps.concerns[name]; c != nil {
		return c.shapes[hash], c.net
	}
	return nil, 0
}

// answersTo is a turn as a [cellib.Answers].
type answersTo struct{ *turn }

func (a answersTo) Any(name string) bool {
	ps := a.precedents
	ps.mu.RLock()
	defer ps.mu.RUnlock()
	return ps.concerns[name] != nil
}

func (a answersTo) About(name, shape string) (sum cellib.Precedent) {
	project := unique.Make(a.project())
	a.precedents.mu.RLock()
	defer a.precedents.mu.RUnlock()
	answers, net := a.precedents.of(name, a.hashed(shape))
	sum.Others = net
	var refusedAt time.Time
	for _, start := range starts(shape) {
		wider, _ := a.precedents.of(name, a.hashed(start))
		for _, p := range wider {
			if p.project == project && p.sign() < 0 {
				if sum.Refused = true; p.at.After(refusedAt) {
					refusedAt = p.at
				}
			}
		}
	}
	for _, p := range answers {
		sum.Others -= p.sign()
		switch {
		case p.forSession():
		case p.project != project:
			sum.Elsewhere += p.sign()
		case p.at.Before(refusedAt):
		case p.approved:
			sum.Approved++
		default:
			sum.Refused, sum.Approved = true, 0
		}
	}
	a.precedent = a.precedent || sum.Refused
	if sum.Approved > 0 {
		a.noteApproved(shape, sum.Approved)
	}
	return sum
}

// starts returns the shapes that one merely adds to, such as "fly deploy" for "fly deploy (prod)". To refuse one is to
// refuse it. A program alone is not among them, since its verbs have little in common.
func starts(shape string) (shorter []string) {
	const mostWords = 6
	words := strings.SplitN(shape, " ", mostWords+1)
	for n := 2; n < len(words); n++ {
		shorter = append(shorter, strings.Join(words[:n], " "))
	}
	return shorter
}

func (a answersTo) Approved(name, destination string) (approved bool) {
	a.precedents.mu.RLock()
	defer a.precedents.mu.RUnlock()
	answers, _ := a.precedents.of(name, a.hashed(destination))
	session := a.sessionMark(a.past.era)
	for _, p := range answers {
		if p.session.Value() == session {
			approved = p.approved
		}
	}
	if approved {
		a.noteApproved(destination, 0)
	}
	return approved
}

func (a answersTo) Refused(shape string) bool {
	for _, b := range a.policy.ToolCall.Beliefs {
		if b.Grain != nil && a.Any(b.Name) && a.About(b.Name, shape).Refused {
			return true
		}
	}
	return false
}

// sessionMark names the event's session without giving it away.
func (t *turn) sessionMark(era int) string {
	return strconv.FormatUint(t.hasher.Pair(t.event.Session, float64(era)), 36)
}

// project returns the folder to which answers about the call are tied.
func (t *turn) project() string {
	if t.maskedProject == "" {
		t.maskedProject, _ = t.policy.Secrets.Mask(t.scope.Project())
	}
	return t.maskedProject
}

func shapeTally(concern, project, shape string, at time.Time, approved bool) Tally {
	tally := Tally{Kind: Shape, Belief: concern, Subject: project, Context: map[string]string{shapeKey: shape, timeKey: at.Format(time.RFC3339Nano)}, No: 1}
	if approved {
		tally.Yes, tally.No = 1, 0
	}
	return tally
}
