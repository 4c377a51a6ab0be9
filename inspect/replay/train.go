package replay

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// Lessons are the counts that labelled calls give a policy's beliefs.
type Lessons struct {
	policy *policy.Policy
	rows   map[string]map[string]*compiler.CountsRow // by belief, then by subject and context
}

// NewLessons returns empty counts for the policy's beliefs.
func NewLessons(policy *policy.Policy) *Lessons {
	return &Lessons{policy, map[string]map[string]*compiler.CountsRow{}}
}

// Add counts the tallies of those beliefs that have a counts file.
func (l *Lessons) Add(tallies []engine.Tally) {
	for _, t := range tallies {
		b := policy.Find(l.policy.Beliefs, t.Belief)
		if b == nil || b.CountsFile == "" {
			continue
		}
		context := make([]string, len(b.Counted))
		for i, f := range b.Counted {
			context[i] = cmp.Or(t.Context[f.Name], f.Values[f.Else])
		}
		l.add(b.Name, compiler.CountsRow{Subject: t.Subject, Context: context, Yes: t.Yes, No: t.No})
	}
}

// AddOutcome counts every call of a session, or every attempt at a prompt.
func (l *Lessons) AddOutcome(o *Outcome) {
	for _, v := range o.Calls {
		l.Add(v.Labels)
	}
	if o.Route != nil {
		l.Add(o.Route.labels)
	}
}

func (l *Lessons) add(belief string, row compiler.CountsRow) {
	if l.rows[belief] == nil {
		l.rows[belief] = map[string]*compiler.CountsRow{}
	}
	key := row.Subject + "\x00" + strings.Join(row.Context, "\x00")
	if earlier := l.rows[belief][key]; earlier != nil {
		row.Yes, row.No = row.Yes+earlier.Yes, row.No+earlier.No
	}
	l.rows[belief][key] = &row
}

// Counts returns what a belief was taught, in a fixed order.
func (l *Lessons) Counts(b *policy.Belief) compiler.Counts {
	counts := compiler.Counts{Features: policy.Names(b.Counted)}
	for _, key := range slices.Sorted(maps.Keys(l.rows[b.Name])) {
		counts.Rows = append(counts.Rows, *l.rows[b.Name][key])
	}
	return counts
}

// Encode returns the text of a counts file, one row a line so that changes read well.
func Encode(counts compiler.Counts) []byte {
	var out bytes.Buffer
	fmt.Fprintf(&out, "{\n\"credit\": %s,\n\"features\": %s,\n\"counts\": [", compact(counts.Credit), compact(counts.Features))
	for i, row := range counts.Rows {
		if i > 0 {
			out.WriteByte(',')
		}
		fmt.Fprintf(&out, "\n%s", compact(row))
	}
	out.WriteString("\n]}\n")
	return out.Bytes()
}

func compact(v any) []byte {
	text, err := json.Marshal(v)
	must(err) // it holds only strings and finite sums
	return text
}
