package policy

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
	"github.com/bdsl-lang/bdsl/runtime/judge"
	"github.com/bdsl-lang/bdsl/runtime/world"
)

// A Hearing is what a classifier said about one event.
type Hearing struct {
	ref.Val                // lets a frame hold it; CEL never sees one
	Answers []judge.Answer // for each of its judges; nil if it was not called, or failed
	Err     error

	// Set once the answers have been weighed as evidence.
	odds    float64   // of the belief, beforehand
	factors []float64 // for each answer
}

var hearingType = types.NewOpaqueType("hearing")

// Heard returns what the classifier has said in this frame, or nil if nothing has needed it.
func (c *Classifier) Heard(f *runtime.Frame) *Hearing {
	h, _ := f.Peek(c.Node).Ref.(*Hearing)
	return h
}

// Timeout returns how long the classifier has to answer.
func (c *Classifier) Timeout() time.Duration { return c.Service.Timeout }

// hear is the run of a classifier's node.
func (c *Classifier) hear(f *runtime.Frame) runtime.Value {
	h, s := &Hearing{}, cellib.ScopeOf(f)
	h.Answers, h.Err = c.supplied(s.Event.Features)
	if h.Answers == nil && h.Err == nil {
		h.Answers, h.Err = c.provided(f, s)
	}
	if h.Err != nil {
		h.Err = fmt.Errorf("classifier %s failed: %w", c.Name, h.Err)
	}
	return runtime.Value{Ref: h}
}

// provided returns the answers as facts of the event. There are none unless all of its judges have one.
func (c *Classifier) provided(f *runtime.Frame, s *cellib.Scope) ([]judge.Answer, error) {
	byJudge, err := world.Fact(s.Facts, world.Key{"judges", c.Name}, func() (map[string]judge.Answer, error) {
		answers, err := c.ask(f, s.Judge)
		byJudge := map[string]judge.Answer{}
		for i, answer := range answers {
			byJudge[c.Judges[i].Name] = answer
		}
		return byJudge, err
	})
	if errors.Is(err, world.ErrUnknown) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var answers []judge.Answer
	for _, j := range c.Judges {
		answer, ok := byJudge[j.Name]
		if !ok || !j.Question.Accepts(answer) {
			return nil, nil
		}
		answers = append(answers, answer)
	}
	return answers, nil
}

func (c *Classifier) ask(f *runtime.Frame, through cellib.Judge) ([]judge.Answer, error) {
	if through == nil {
		return nil, world.ErrUnknown
	}
	shown := f.Eval(c.State)
	if shown.Failed() {
		return nil, shown.Fault()
	}
	state := cellib.Native(shown.CEL())
	if c.Notes != "" {
		state = map[string]any{"subject": state, "policy_notes": c.Notes}
	}
	questions := make([]judge.Question, len(c.Judges))
	for i, j := range c.Judges {
		questions[i] = j.Question
	}
	return through.Ask(&c.Service, state, questions)
}

// supplied returns the answers that an event brings among its features, as tests and recordings do.
// If it has any, those that it lacks are the lowest.
func (c *Classifier) supplied(features map[string]string) ([]judge.Answer, error) {
	if !slices.ContainsFunc(c.Judges, func(j *Judge) bool { return features[j.Name] != "" }) {
		return nil, nil
	}
	answers := make([]judge.Answer, len(c.Judges))
	for i, j := range c.Judges {
		text, q := features[j.Name], j.Question
		var err error
		switch {
		case q.Kind == judge.Choice && text == "":
			answers[i] = judge.Answer{Score: 1, Choice: q.Options[0].Label}
		case q.Kind == judge.Choice:
			answers[i] = judge.Answer{Score: 1, Choice: text}
		case text != "":
			answers[i].Score, err = strconv.ParseFloat(text, 64)
		}
		if err != nil || !q.Accepts(answers[i]) {
			return nil, fmt.Errorf("%q is no answer to %s", text, j.Name)
		}
	}
	return answers, nil
}

var errNotCalled = errors.New("judges are not called here; supply the answer among the event's features")

// answer is the run of a judge's node.
func (j *Judge) answer(f *runtime.Frame) runtime.Value {
	h := f.Eval(j.By.Node).Ref.(*Hearing)
	switch {
	case h.Err != nil:
		return runtime.Fail(j.Place, "%v", h.Err)
	case h.Answers == nil:
		return runtime.Fail(j.Place, "%v", errNotCalled)
	}
	return runtime.FromCEL(cellib.Value(j.Plain(h.Answers[slices.Index(j.By.Judges, j)])))
}

// Plain returns an answer as CEL sees it: a choice's label, or a number.
func (j *Judge) Plain(a judge.Answer) any {
	if j.Question.Kind == judge.Choice {
		return a.Choice
	}
	return a.Score
}
