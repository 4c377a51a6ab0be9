package engine

import (
	"errors"
	"fmt"
	"time"

	"github.com/bdsl-lang/bdsl/runtime/judge"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// judgements is what an answer about one verdict would teach of the judges that were heard.
type judgements struct {
	Lessons []policy.Lesson `json:"lessons"`
}

func (t *turn) prepareJudges() {
	offline := t.options.Offline || t.options.Frozen && !t.options.AskJudges
	if len(t.policy.Judges.Classifiers) > 0 && !offline && !t.event.Opaque() && t.busy == nil {
		t.scope.Judge = outbound{t}
	}
}

// outbound is the only way by which an event leaves the machine.
type outbound struct{ *turn }

// A larger state is refused rather than cut, since a judge must not vouch for what it has not seen.
const maxJudged = 128 << 10

// Ask implements [cellib.Judge].
func (o outbound) Ask(service *judge.Service, state any, questions []judge.Question) ([]judge.Answer, error) {
	if sizeOf(state) > maxJudged {
		return nil, fmt.Errorf("what it would be shown is over the limit of %d KiB", maxJudged>>10)
	}
	if !service.IsLocal() && o.private() {
		return nil, errors.New("this may hold private data, which only a classifier on this machine is shown")
	}
	state, _ = o.masker().MaskJSON(state)
	if o.unsearched {
		return nil, errors.New(notSearched)
	}
	if o.disguised() {
		return nil, errors.New("a word of the call is also given as a secret, so it cannot be shown what the call does")
	}
	defer func(asked time.Time) { o.deadline.Excuse(time.Since(asked)) }(time.Now())
	return service.Ask(o.deadline.Context(), state, questions)
}

// judgesTimeout returns the longest that an event can wait for its judges.
func (t *turn) judgesTimeout() (sum time.Duration) {
	for _, c := range t.policy.Judges.Classifiers {
		sum += c.Timeout()
	}
	return sum
}

// hearings calls visit for each classifier that this turn has needed.
func (t *turn) hearings(visit func(*policy.Classifier, *policy.Hearing)) {
	for _, c := range t.policy.Judges.Classifiers {
		if h := c.Heard(t.frame); h != nil {
			visit(c, h)
		}
	}
}

// unjudged returns the failure of a classifier that this turn has needed.
func (t *turn) unjudged() (err error) {
	t.hearings(func(_ *policy.Classifier, h *policy.Hearing) {
		if err == nil {
			err = h.Err
		}
	})
	return err
}

// judgesHeard returns the answers so far, by judge.
func (t *turn) judgesHeard() (answers map[string]any) {
	t.hearings(func(c *policy.Classifier, h *policy.Hearing) {
		for i, answer := range h.Answers {
			put(&answers, c.Judges[i].Name, c.Judges[i].Plain(answer))
		}
	})
	return answers
}

func (t *turn) noteJudgements() {
	var lessons []policy.Lesson
	t.hearings(func(c *policy.Classifier, h *policy.Hearing) { lessons = append(lessons, c.Lessons(h)...) })
	if lessons != nil {
		t.change.Judged = &judgements{lessons}
	}
}

// tallies returns what the judges of belief b are taught by its turning out true, or false.
func (j *judgements) tallies(b *policy.Belief, yes bool) []Tally {
	if j == nil {
		return nil
	}
	var taught []Tally
	for _, lesson := range j.Lessons {
		tally := Tally{Kind: Ledger, Belief: lesson.Ledger, Context: lesson.Context, No: lesson.No}
		if yes {
			tally.Yes, tally.No = lesson.Yes, 0
		}
		if lesson.About == b.Name {
			taught = append(taught, tally)
		}
	}
	return taught
}
