// Package diff finds the calls and named decisions that two policies, or two profiles, would decide differently.
package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/inspect/explain"
	"github.com/bdsl-lang/bdsl/internal/page"
	"github.com/bdsl-lang/bdsl/internal/safetext"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
)

// A Diff is the changes among some calls, grouped by cause.
type Diff struct {
	Calls     int `json:"calls"`
	Decisions int `json:"decisions,omitempty"` // named ones
	Stricter  int `json:"stricter"`
	Looser    int `json:"looser"`
	Changed   int `json:"changed"` // a named decision may change, and be neither stricter nor looser
	// Trimmed counts the calls whose input the log holds only in part, or not at all.
	Trimmed int      `json:"trimmed"`
	Groups  []*Group `json:"groups"` // the largest first

	Keep int `json:"-"` // how many examples a group keeps; 0 for all
}

// A Group is the calls that change in the same way, for the same cause.
type Group struct {
	Decision string    `json:"decision,omitempty"`
	Old      Verdict   `json:"old"`
	New      Verdict   `json:"new"`
	Count    int       `json:"count"`
	Examples []Example `json:"examples"`
}

// A Verdict is an action and what is behind it.
type Verdict struct {
	Action string `json:"action"`
	Cause  string `json:"cause"`
	Rule   string `json:"rule,omitempty"`
}

// An Example is one call of a group. Its reason is that of the stricter verdict.
type Example struct {
	Seq     int64  `json:"seq,omitempty"`
	Session string `json:"session"`
	ID      string `json:"id"`
	Call    string `json:"call"`
	Reason  string `json:"reason"`
}

// A Pair is the two replies to one call or named decision.
type Pair struct {
	Record   *engine.Record // masked; needed only if the actions differ
	Trimmed  bool
	Old, New *wire.Reply
	Decision string // "" for a call
	Tighter  int    // above 0 if New is the stricter, below if Old is
}

// Add counts a pair.
func (d *Diff) Add(pair Pair) {
	if pair.Decision == "" {
		d.Calls++
	} else {
		d.Decisions++
	}
	if pair.Trimmed {
		d.Trimmed++
	}
	if pair.Old.Action == pair.New.Action {
		return
	}
	reason := pair.New.Reason
	if d.Changed++; pair.Tighter > 0 {
		d.Stricter++
	} else if pair.Tighter < 0 {
		d.Looser, reason = d.Looser+1, pair.Old.Reason
	}
	before, after := verdictOf(pair.Old), verdictOf(pair.New)
	i := slices.IndexFunc(d.Groups, func(g *Group) bool { return g.Decision == pair.Decision && g.Old == before && g.New == after })
	if i < 0 {
		i, d.Groups = len(d.Groups), append(d.Groups, &Group{Decision: pair.Decision, Old: before, New: after})
	}
	group := d.Groups[i]
	if group.Count++; d.Keep == 0 || group.Count <= d.Keep {
		entry := explain.EntryOf(pair.Record)
		group.Examples = append(group.Examples, Example{entry.Seq, entry.Session, entry.ID, entry.What(), reason})
	}
	slices.SortStableFunc(d.Groups, func(a, b *Group) int { return b.Count - a.Count })
}

func verdictOf(reply *wire.Reply) Verdict { return Verdict{reply.Action, reply.Cause, reply.Rule} }

func (v Verdict) String() string {
	if v.Action == "" {
		return "no such decision"
	}
	return explain.Verdict(&wire.Reply{Action: v.Action, Cause: v.Cause, Rule: v.Rule})
}

// Text returns the diff for a terminal.
func (d *Diff) Text() string {
	p := &page.Page{}
	var counted []string
	if d.Calls > 0 || d.Decisions == 0 {
		counted = append(counted, page.Count(d.Calls, "call"))
	}
	if d.Decisions > 0 {
		counted = append(counted, page.Count(d.Decisions, "named decision"))
	}
	p.Row(fmt.Sprintf("%d of %s would be decided differently: %d stricter, %d looser.",
		d.Changed, strings.Join(counted, " and "), d.Stricter, d.Looser))
	if d.Trimmed > 0 {
		p.Row(fmt.Sprintf("The log lacks some or all of the input of %s, which rules therefore cannot see.", page.Count(d.Trimmed, "call")))
	}
	for _, group := range d.Groups {
		what := page.Count(group.Count, "call")
		if group.Decision != "" {
			what = page.Count(group.Count, "decision") + " of " + group.Decision
		}
		p.Section(fmt.Sprintf("%v -> %v: %s", group.Old, group.New, what))
		for _, example := range group.Examples {
			where := fmt.Sprint(example.Seq)
			if example.Seq == 0 {
				where = safetext.Cut(example.Session, 40) + " " + safetext.Cut(example.ID, 32)
			}
			p.Row(where, safetext.Cut(example.Call, 120))
		}
		if more := group.Count - len(group.Examples); more > 0 {
			p.Row(fmt.Sprintf("and %d more", more))
		}
	}
	return p.String()
}
