package engine

import (
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/runtime/cellib"
	"github.com/bdsl-lang/bdsl/runtime/policy"
	"github.com/bdsl-lang/bdsl/runtime/session"
	"github.com/bdsl-lang/bdsl/stdlib/taint"
)

// trust records the values in a prompt as the user's own.
func (t *turn) trust() {
	// Out of time it vouches for nothing, which can only make verdicts stricter.
	t.change.Trusted, _ = read(t, len(t.event.Text), func(s *taint.Scanner, text string) []taint.Hash {
		return append(s.Scan(text), s.ScanHosts(text)...)
	}, t.scanner, t.event.Text)
}

// taint records the values that each matching source finds in a result. If the call's input
// is lost, any source might have matched.
func (t *turn) taint(inputLost bool) {
	for _, source := range t.policy.Sources {
		// A source that fails might have matched too.
		if matches := t.frame.Eval(source.When); !inputLost && !t.failed(matches) && !matches.True() {
			continue
		}
		text := t.taintedText(source)
		if text == "" && source.Text != nil {
			continue
		}
		values := t.past.Taint.Unseen(source.Name, t.values(source, text))
		if len(values) > 0 || !slices.Contains(t.past.Taint.Sources, source.Name) {
			origin := session.Origin{Source: source.Name, Tool: t.storable(t.scope.Call.Tool), Call: t.event.ID}
			t.change.Tainted = append(t.change.Tainted, session.Tainted{Origin: origin, Values: values})
		}
	}
	t.change.Unread = t.change.Unread || t.late()
}

// values returns what a source taints in a text. Once time has run out taint is incomplete, whatever more is found.
func (t *turn) values(source *policy.TaintSource, text string) []taint.Hash {
	if t.late() {
		return nil
	}
	values, err := read(t, len(text), (*taint.Scanner).Scan, t.scanner, text)
	if source.Phrases && err == nil {
		phrases, _ := read(t, len(text), (*taint.Scanner).ScanPhrases, t.scanner, text)
		values = append(values, phrases...)
	}
	return values
}

func (t *turn) taintedText(source *policy.TaintSource) string {
	if parts, failure := policy.Texts(t.frame, source.Text, source.Place); !t.failed(failure) && source.Text != nil {
		return strings.Join(parts, "\n")
	}
	return cellib.Flatten(t.event.Output)
}
