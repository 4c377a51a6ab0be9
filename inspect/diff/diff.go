// Package diff finds the calls that two policies, or two profiles, would decide differently.
package diff

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bdsl-lang/bdsl/inspect/explain"
	"github.com/bdsl-lang/bdsl/internal/page"
	"github.com/bdsl-lang/bdsl/internal/safetext"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
)

// A Diff is the changes among some calls, grouped by cause.
type Diff struct {
	Calls    int `json:"calls"`
	Stricter int `json:"stricter"`
	Looser   int `json:"looser"`
	// Trimmed counts the calls whose input the log holds only in part, or not at all.
	Trimmed int      `json:"trimmed"`
	Groups  []*Group `json:"groups"` // the largest first

	Keep int `json:"-"` // how many examples a group keeps; 0 for all
}

// A Group is the calls that change in the same way, for the same cause.
type Group struct {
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

// A Pair is the two replies to one call.
type Pair struct {
	Record   *engine.Record // masked; needed only if the actions differ
	Trimmed  bool
	Old, New *wire.Reply
}

// Add counts a call.
func (d *Diff) Add(pair Pair) {
	d.Calls++
	if pair.Trimmed {
		d.Trimmed++
	}
	reason := pair.New.Reason
	switch cmp.Compare(wire.Strictness(pair.New.Action), wire.Strictness(pair.Old.Action)) {
	case 0:
		return
	case 1:
		d.Stricter++
	default:
		d.Looser, reason = d.Looser+1, pair.Old.Reason
	}
	before, after := verdictOf(pair.Old), verdictOf(pair.New)
	i := slices.IndexFunc(d.Groups, func(g *Group) bool { return g.Old == before && g.New == after })
	if i < 0 {
		i, d.Groups = len(d.Groups), append(d.Groups, &Group{Old: before, New: after})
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
	return explain.Verdict(&wire.Reply{Action: v.Action, Cause: v.Cause, Rule: v.Rule})
}

// Text returns the diff for a terminal.
func (d *Diff) Text() string {
	p := &page.Page{}
	p.Row(fmt.Sprintf("%d of %s would be decided differently: %d stricter, %d looser.",
		d.Stricter+d.Looser, page.Count(d.Calls, "call"), d.Stricter, d.Looser))
	if d.Trimmed > 0 {
		p.Row(fmt.Sprintf("The log lacks some or all of the input of %s, which rules therefore cannot see.", page.Count(d.Trimmed, "call")))
	}
	for _, group := range d.Groups {
		p.Section(fmt.Sprintf("%v -> %v: %s", group.Old, group.New, page.Count(group.Count, "call")))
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
