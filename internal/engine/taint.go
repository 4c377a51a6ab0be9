package engine

import (
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/runtime/session"
	"github.com/bdsl-lang/bdsl/stdlib/cellib"
)

// trust records the values in a prompt as the user's own.
func (t *turn) trust() { t.change.Trusted = t.scanner.Scan(t.event.Text) }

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
		values := t.scanner.Scan(text)
		if source.Phrases {
			values = append(values, t.scanner.ScanPhrases(text)...)
		}
		values = t.past.Taint.Unseen(source.Name, values)
		if len(values) > 0 || !slices.Contains(t.past.Taint.Sources, source.Name) {
			origin := session.Origin{Source: source.Name, Tool: t.storable(t.scope.Call.Tool), Call: t.event.ID}
			t.change.Tainted = append(t.change.Tainted, session.Tainted{Origin: origin, Values: values})
		}
	}
}

func (t *turn) taintedText(source *compiler.TaintSource) string {
	if parts, failure := compiler.Texts(t.frame, source.Text, source.Place); !t.failed(failure) && source.Text != nil {
		return strings.Join(parts, "\n")
	}
	return cellib.Flatten(t.event.Output)
}
