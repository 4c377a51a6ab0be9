package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/bdsl-lang/bdsl/internal/safetext"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/internal/wire/wirejson"
	"github.com/bdsl-lang/bdsl/runtime/engine"
)

const maxSummary = 300 // characters

// An Entry is a record in brief, as a list shows it.
type Entry struct {
	Seq     int64     `json:"seq,omitempty"`
	Time    time.Time `json:"time,omitzero"`
	Type    string    `json:"type"`
	Session string    `json:"session"`
	ID      string    `json:"id,omitempty"`
	Shadow  bool      `json:"shadow,omitempty"`

	Name    string `json:"name,omitempty"` // of the tool or the decision
	Summary string `json:"summary"`        // one line, safe to print

	// Verdict is an action, a route's model, or what the user said: yes, no, right, wrong, an outcome or an amount.
	Verdict string `json:"verdict,omitempty"`
	Cause   string `json:"cause,omitempty"`
	Rule    string `json:"rule,omitempty"`
	Would   string `json:"would,omitempty"` // the verdict if the rules in shadow were in force
}

// DecisionTypes returns the types of the events that get a verdict.
func DecisionTypes() []string { return []string{wire.Call, wire.Decide, wire.Route} }

// EntryOf returns a record in brief.
func EntryOf(record *engine.Record) Entry {
	event, reply := &record.Event, &record.Reply
	entry := Entry{
		Seq: record.Seq, Time: record.Time, Type: event.Type, Session: event.Session, ID: event.ID, Shadow: record.InShadow(),
		Name: cmp.Or(event.Tool, event.Decision), Verdict: reply.Action, Cause: reply.Cause, Rule: reply.Rule,
	}
	if reply.Would != nil {
		entry.Would = wouldBe(reply.Would)
	}
	summary := headline(event)
	switch event.Type {
	case wire.Route:
		entry.Verdict = engine.Verdict(reply)
	case wire.Answer:
		if entry.Verdict = cmp.Or(event.Outcome, either(event.Approve, "yes", "no")); event.Amount != nil {
			entry.Verdict = amount(*event.Amount)
		}
	case wire.Outcome:
		entry.Verdict = either(event.Correct, "right", "wrong")
	case wire.Result:
		entry.Verdict, summary = either(&event.Error, "failed", ""), strings.TrimSpace(reply.Failure+" "+reply.Advice)
		if event.Notice {
			entry.Name = wire.NoticeTool
		}
	case wire.Usage:
		summary = fmt.Sprintf("%s $%.4f, %d tokens in, %d out", event.Model, event.USD, event.InputTokens, event.OutputTokens)
	}
	if event.Withdraw {
		entry.Verdict = engine.Withdrawn
	}
	entry.Summary = safetext.Line(safetext.Cut(summary, maxSummary))
	return entry
}

func wouldBe(v *wire.Verdict) string {
	if v.Rule == "" {
		return v.Action
	}
	return v.Action + " (rule " + v.Rule + ")"
}

func either(b *bool, yes, no string) string {
	if b != nil && *b {
		return yes
	}
	return no
}

// headline returns what best tells an event from others of its kind.
func headline(event *wire.Event) string {
	text, _ := keyedHeadline(event)
	return text
}

// keyedHeadline also returns the input's key for it, if it has one.
func keyedHeadline(event *wire.Event) (text, key string) {
	switch input := event.Input.(type) {
	case nil:
		return cmp.Or(event.Text, event.Prompt), ""
	case string:
		return input, ""
	case map[string]any:
		// These only choose what to show first. Nothing is decided by them.
		for _, key := range []string{"command", "cmd", "url", "query", "pattern", "file_path", "path", "input"} {
			if text, _ := input[key].(string); text != "" {
				return text, key
			}
		}
	}
	whole, _ := wirejson.Marshal(event.Input) // it was read from JSON
	return string(whole), ""
}

// Line returns the entry as a line of bdsl log.
func (e Entry) Line() string {
	verdict := Verdict(&wire.Reply{Action: e.Verdict, Cause: e.Cause, Rule: e.Rule})
	if e.Verdict == "" {
		verdict = ""
	} else if e.Shadow {
		verdict += " in shadow"
	}
	if e.Would != "" {
		verdict += ", would " + e.Would
	}
	what := e.What()
	if slices.Contains(FeedbackTypes(), e.Type) {
		what = "about id " + e.ID
	}
	line := fmt.Sprintf("%6d  %s  %-12s  %-7s  %-30s  %s", e.Seq, e.Time.Local().Format(time.DateTime), safetext.Cut(e.Session, 12), e.Type, verdict, what)
	return safetext.Line(strings.TrimRight(line, " "))
}

// What returns the tool and its input as one line.
func (e Entry) What() string {
	if e.Name == "" || e.Summary == "" {
		return e.Name + e.Summary
	}
	return e.Name + ": " + e.Summary
}
