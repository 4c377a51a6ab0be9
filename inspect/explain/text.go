package explain

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bdsl-lang/bdsl/internal/page"
	"github.com/bdsl-lang/bdsl/internal/safetext"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/internal/wire/wirejson"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// Text returns the explanation for a terminal.
func (x *Explanation) Text() string {
	p := &page.Page{}
	x.heading(p)
	if x.Reasoning != nil {
		for _, section := range []func(*page.Page){x.rules, x.facts, x.taint, x.features, x.beliefs, x.judges, x.utilities, x.dials} {
			section(p)
		}
	}
	return p.String()
}

// what is the call at full length: the part that was stopped is often at its end.
func (x *Explanation) what() string {
	entry := x.Entry
	entry.Summary = cmp.Or(headline(&wire.Event{Input: x.Input}), entry.Summary)
	return entry.What()
}

func (x *Explanation) heading(p *page.Page) {
	if x.Recorded == nil {
		p.Row(x.what())
		p.Row(sentence(&x.Reply))
		p.Section("Note")
	} else {
		x.recorded(p)
		p.Section("Since then")
	}
	for _, note := range x.Notes {
		p.Row(note)
	}
}

func (x *Explanation) recorded(p *page.Page) {
	p.Row(fmt.Sprintf("Decision %d, at %s, in session %s", x.Entry.Seq, x.Entry.Time.Local().Format(time.DateTime), x.Entry.Session))
	p.Row(x.what())
	p.Section("Recorded")
	p.Row(sentence(x.Recorded))
	p.Row(means(x.Recorded))
	if would := x.Recorded.Would; would != nil {
		p.Row(strings.TrimSpace("With the rules that were in shadow: " + wouldBe(would) + ". " + would.Reason))
	}
	if x.Entry.Shadow {
		p.Row("The host was in shadow mode, so this was not enforced.")
	}
	for _, said := range x.Feedback {
		p.Row(fmt.Sprintf("You said %s at %s.", cmp.Or(said.Verdict, "allow once"), said.Time.Local().Format(time.DateTime)))
	}
}

func (x *Explanation) rules(p *page.Page) {
	p.Section("Rules")
	for _, rule := range x.Rules {
		var remark string
		switch {
		case rule.OverriddenBy != "":
			remark = "overridden by " + rule.OverriddenBy
		case rule.Shadow:
			remark = "in shadow, so it does not count"
		case rule.Error != "":
			remark = "failed at " + rule.Error
		case rule.Saves:
			remark = "only if its files cannot be saved first"
		case rule.Partial:
			remark = "does not cover every command"
		case rule.ExceptedBy != "":
			remark = "stands: " + rule.ExceptedBy + " does not cover " + cmp.Or(strings.Join(rule.Found, "; "), "all of the call")
		case rule.Name == x.Reply.Rule:
			remark = "decides"
		}
		place := rule.Place
		if rule.Pack != "" {
			place += " (" + rule.Layer + " pack " + rule.Pack + ")"
		} else if rule.Layer == policy.Managed.String() || rule.Layer == policy.Project.String() {
			place += " (" + rule.Layer + ")"
		}
		p.Row(rule.Name, rule.Action, place, remark)
	}
	p.Section("At stake")
	for _, rule := range x.Rules {
		for _, risk := range rule.Risks {
			answers := risk.String()
			if risk.Held {
				answers = "approved for this session"
			}
			p.Row(rule.Name, risk.Shape, fmt.Sprintf("$%.4g", risk.Stakes), percent(risk.Chance)+" that you would mind", answers)
		}
	}
}

func (x *Explanation) facts(p *page.Page) {
	p.Section("Facts")
	for _, name := range slices.Sorted(maps.Keys(x.World)) {
		table, isTable := x.World[name].(map[string]any)
		if !isTable {
			p.Row(name, brief(x.World[name]))
		}
		for _, key := range slices.Sorted(maps.Keys(table)) {
			p.Row(name, key+": "+brief(table[key]))
		}
	}
}

func brief(fact any) string {
	text, _ := wirejson.Marshal(fact) // it was read from JSON
	return safetext.Cut(string(text), maxSummary)
}

func (x *Explanation) taint(p *page.Page) {
	for _, path := range x.Taint {
		p.Section("Taint path of " + strings.Join(path.Values, ", "))
		origin := cmp.Or(path.Tool, "an unknown call")
		if call, logged := x.Origins[path.Call]; logged {
			origin = fmt.Sprintf("decision %d, %s", call.Seq, call.What())
		}
		p.Row("from", "the result of "+origin)
		for _, source := range path.Sources {
			p.Row("source", source.Name, source.Place)
		}
		for _, sink := range path.Sinks {
			p.Row("sink", sink.Name, sink.Place)
		}
	}
}

func (x *Explanation) features(p *page.Page) {
	p.Section("Features that fired")
	for _, f := range x.Features {
		if f.Fired {
			var informs string
			if f.Informs != nil {
				informs = "informs " + strings.Join(f.Informs, ", ")
			}
			p.Row(f.Name, f.Value+either(&f.Supplied, " (supplied)", ""), f.Place, informs)
		}
	}
}

func (x *Explanation) beliefs(p *page.Page) {
	p.Section("Beliefs")
	if len(x.Beliefs) > 0 {
		p.Row("", "mean", "90% within", "your evidence", "other evidence")
	}
	for _, b := range x.Beliefs {
		figure, counts := percent, "%.6g yes, %.6g no"
		if b.Amount {
			figure, counts = amount, "%.6g in all, from %.6g"
		}
		var prior string
		if b.Prior != "" {
			prior = "prior stated at " + b.Prior
		}
		p.Row(strings.TrimSpace(strings.TrimSuffix(b.Name+"."+b.Outcome, ".")+" "+b.Subject), figure(b.Mean), figure(b.Low)+" to "+figure(b.High),
			fmt.Sprintf(counts, b.Own.Yes, b.Own.No), fmt.Sprintf(counts, b.Others.Yes, b.Others.No), strings.TrimSpace(b.Shape+" "+prior))
	}
	p.Section("What they rest on")
	for i, b := range x.Beliefs {
		if i == 0 || b.Outcome == "" || b.Name != x.Beliefs[i-1].Name {
			p.Row(strings.TrimSpace(b.Name+" "+b.Subject), b.Basis)
		}
	}
}

func (x *Explanation) judges(p *page.Page) {
	p.Section("Judges")
	for _, name := range slices.Sorted(maps.Keys(x.Reply.Judges)) {
		p.Row(name, setting(x.Reply.Judges[name]))
	}
}

func (x *Explanation) utilities(p *page.Page) {
	p.Section("Expected utility, by " + x.Place)
	ruled := x.Reply.Rule != "" && x.Reply.EU == nil
	for _, u := range x.Utilities {
		var remark string
		if u.Action == x.Weighed {
			remark = either(&ruled, "chosen if no rule matched", "chosen")
		} else if !slices.ContainsFunc(x.Utilities, func(other engine.Utility) bool { return other != u && other.EU >= u.EU }) {
			remark = "highest, but the decision's :action says otherwise"
		}
		p.Row(u.Action, signed(u.EU), remark)
	}
	p.Section("Expected utility")
	for _, option := range x.Reply.Options {
		chosen := option.Model == x.Reply.Model
		p.Row(option.Model, signed(option.EU), "of which learning "+signed(option.Learning), either(&chosen, "chosen", ""))
	}
}

func (x *Explanation) dials(p *page.Page) {
	p.Section("What would change it, from profile " + x.Profile)
	for _, dial := range x.Dials {
		var changes []string
		for _, flip := range dial.Flips {
			changes = append(changes, flip.Verdict+" if set to "+setting(flip.At))
		}
		if changes != nil {
			p.Row(dial.Name, "now "+setting(dial.Value), strings.Join(changes, "; "))
		}
	}
	flipping := slices.ContainsFunc(x.Dials, func(d engine.DialEffect) bool { return len(d.Flips) > 0 })
	for _, profile := range x.Profiles {
		if profile.Verdict != engine.Verdict(&x.Reply) {
			p.Row("profile "+profile.Name, "", profile.Verdict)
		}
	}
	p.Row(either(&flipping, "No other dial changes it alone.", "No dial changes it alone."))
}

// Verdict returns a verdict with its cause, such as "ask (harm)".
func Verdict(reply *wire.Reply) string {
	switch {
	case reply.Rule != "":
		return reply.Action + " (rule " + reply.Rule + ")"
	case reply.Cause != "" && reply.Cause != wire.CauseNone:
		return engine.Verdict(reply) + " (" + reply.Cause + ")"
	}
	return engine.Verdict(reply)
}

func sentence(reply *wire.Reply) string {
	return strings.TrimSuffix(Verdict(reply)+": "+reply.Reason, ": ")
}

func means(reply *wire.Reply) string {
	var items []string
	for name, mean := range reply.Beliefs {
		items = append(items, name+" "+percent(mean))
	}
	for name, mean := range reply.Amounts {
		items = append(items, name+" "+amount(mean))
	}
	slices.Sort(items)
	return strings.Join(items, ", ")
}

// percent never rounds to a certainty.
func percent(p float64) string {
	switch {
	case p < 0.0005:
		return "<0.1%"
	case p >= 0.9995:
		return ">99.9%"
	}
	return fmt.Sprintf("%.1f%%", 100*p)
}

func amount(x float64) string { return fmt.Sprintf("%.4g", x) }

func signed(x float64) string {
	if math.Abs(x) >= 1e6 {
		return fmt.Sprintf("%+.3g", x)
	}
	return fmt.Sprintf("%+.4f", x)
}

// setting returns a dial's value as it is written in a policy.
func setting(value any) string {
	if x, isNumber := value.(float64); isNumber {
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return fmt.Sprint(value)
}
