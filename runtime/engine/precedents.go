package engine

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bdsl-lang/bdsl/runtime/cellib"
)

// The context of a tally of kind [Shape]. Its belief is the concern, and its subject the project.
const (
	shapeKey   = "(shape)"
	timeKey    = "(at)"      // a refusal outweighs only the approvals before it
	sessionKey = "(session)" // present if the shape is a destination, and the answer holds for that session alone
)

// timeLayout sorts as the times do.
const timeLayout = "2006-01-02T15:04:05.000000000Z"

// precedents holds each answer about a shape of call.
type precedents struct {
	mu       sync.RWMutex
	concerns map[string]*concern
	latest   string // the time of the last answer
	used     atomic.Bool
}

type concern struct {
	shapes map[string][]precedent // by the shape's hash, oldest first
	net    int                    // approvals less refusals
}

type precedent struct {
	at, project, session string
	approved             bool
}

func (p precedent) sign() int {
	switch {
	case p.session != "":
		return 0
	case p.approved:
		return 1
	}
	return -1
}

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
	return precedent{tally.Context[timeKey], tally.Subject, tally.Context[sessionKey], tally.Yes != 0}
}

// count adds an answer, or with negative counts withdraws it.
func (ps *precedents) count(tally Tally, hash string) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	ps.used.Store(true)
	if ps.concerns[tally.Belief] == nil {
		put(&ps.concerns, tally.Belief, &concern{shapes: map[string][]precedent{}})
	}
	c, p := ps.concerns[tally.Belief], precedentOf(tally)
	known := slices.Index(c.shapes[hash], p)
	if sum := tally.Yes + tally.No; sum < 0 && known >= 0 {
		c.shapes[hash], c.net = slices.Delete(c.shapes[hash], known, known+1), c.net-p.sign()
	} else if sum > 0 && known < 0 {
		i, _ := slices.BinarySearchFunc(c.shapes[hash], p, func(a, b precedent) int { return strings.Compare(a.at, b.at) })
		c.shapes[hash], c.net = slices.Insert(c.shapes[hash], i, p), c.net+p.sign()
		ps.latest = max(ps.latest, p.at)
	}
	if len(c.shapes[hash]) == 0 {
		delete(c.shapes, hash)
	}
	if len(c.shapes) == 0 {
		delete(ps.concerns, tally.Belief)
	}
}

// nextTime dates a new answer after all others, whatever the clocks said that dated those.
func (ps *precedents) nextTime() time.Time {
	ps.mu.RLock()
	defer ps.mu.RUnlock()
	now := time.Now().UTC()
	if latest, err := time.Parse(timeLayout, ps.latest); err == nil && !now.After(latest) {
		return latest.Add(time.Nanosecond)
	}
	return now
}

// of returns the answers about a shape, and the net approvals of its whole concern.
func (ps *precedents) of(name, hash string) (answers []precedent, net int) {
	ps.mu.RLock()
	defer ps.mu.RUnlock()
	if c := ps.concerns[name]; c != nil {
		return slices.Clone(c.shapes[hash]), c.net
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
	answers, net := a.precedents.of(name, a.hashed(shape))
	sum.Others = net
	project, refusedAt := a.project(), ""
	for _, start := range starts(shape) {
		wider, _ := a.precedents.of(name, a.hashed(start))
		for _, p := range wider {
			if p.project == project && p.sign() < 0 {
				sum.Refused, refusedAt = true, max(refusedAt, p.at)
			}
		}
	}
	for _, p := range answers {
		sum.Others -= p.sign()
		switch {
		case p.session != "":
		case p.project != project:
			sum.Elsewhere += p.sign()
		case p.at < refusedAt:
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
	answers, _ := a.precedents.of(name, a.hashed(destination))
	session := a.sessionMark(a.past.era)
	for _, p := range answers {
		if p.session == session {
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
	tally := Tally{Kind: Shape, Belief: concern, Subject: project, Context: map[string]string{shapeKey: shape, timeKey: at.Format(timeLayout)}, No: 1}
	if approved {
		tally.Yes, tally.No = 1, 0
	}
	return tally
}
