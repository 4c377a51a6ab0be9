package report

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bdsl-lang/bdsl/internal/page"
)

// Text returns the report for a terminal.
func (r *Report) Text() string {
	if r.Events == 0 {
		return "Nothing is logged.\n"
	}
	p := &page.Page{}
	p.Row(fmt.Sprintf("%s in %s, from %s to %s", page.Count(r.Events, "event"), page.Count(r.Sessions, "session"),
		r.First.Local().Format(time.DateTime), r.Last.Local().Format(time.DateTime)))

	p.Section("Spend, as hosts reported it")
	for _, model := range slices.Sorted(maps.Keys(r.SpendByModel)) {
		r.SpendByModel[model].row(p, model)
	}
	if len(r.SpendByModel) > 1 {
		r.Spend.row(p, "in all")
	}
	r.Enforced.text(p, "Enforced", "saved", r.Spend)
	r.Shadow.text(p, "In shadow, not enforced", "would have saved", r.Spend)

	actionRows(p, "Rules in shadow, and the verdicts that they would have given", r.RulesInShadow)
	actionRows(p, "Named decisions", r.Decisions)
	return p.String()
}

func actionRows(p *page.Page, title string, actions map[string]map[string]int) {
	p.Section(title)
	for _, name := range slices.Sorted(maps.Keys(actions)) {
		var counts []string
		for _, action := range slices.Sorted(maps.Keys(actions[name])) {
			counts = append(counts, fmt.Sprint(actions[name][action], " ", action))
		}
		p.Row(name, strings.Join(counts, ", "))
	}
}

func (s *Spend) row(p *page.Page, name string) {
	var unpriced string
	if s.PricedTurns < s.Turns {
		unpriced = page.Count(s.Turns-s.PricedTurns, "turn") + " without a price"
	}
	p.Row(name, dollars(s.USD), page.Count(s.Turns, "turn"), page.Count(s.Tokens, "token"), unpriced)
}

func (v *Verdicts) text(p *page.Page, title, saved string, spend Spend) {
	n := strconv.Itoa
	p.Section(title + ": calls")
	if v.Calls > 0 {
		p.Row(fmt.Sprintf("%s: %d proceed, %d ask, %d block (%.1f%% stopped)",
			page.Count(v.Calls, "call"), v.Proceed, v.Ask, v.Block, 100*float64(v.Ask+v.Block)/float64(v.Calls)))
	}
	if len(v.Stops) > 0 {
		p.Row("stop", "cause", "calls", "you approved", "you refused")
	}
	for _, stops := range v.Stops {
		p.Row(stops.Action, strings.TrimSpace(stops.Cause+" "+stops.Rule), n(stops.Count), n(stops.Approved), n(stops.Refused))
	}
	if v.Unprompted != (Answers{}) {
		p.Row(fmt.Sprintf("Besides these, you approved %d and refused %d.", v.Unprompted.Approved, v.Unprompted.Refused))
	}
	if v.AllowedOnce > 0 {
		p.Row("You allowed " + page.Count(v.AllowedOnce, "stopped call") + " once.")
	}
	if v.EstimatedSavedUSD > 0 {
		p.Row(fmt.Sprintf("Estimate: %s for waste %s %s, at %s for an average turn.",
			page.Count(v.WasteBlocks, "block"), saved, dollars(v.EstimatedSavedUSD), dollars(spend.PerTurn())))
	}

	routing := &v.Routing
	p.Section(title + ": routing of " + page.Count(routing.Prompts, "prompt"))
	if len(routing.Models) > 0 {
		p.Row("model", "chosen", "right", "wrong")
	}
	for _, name := range slices.Sorted(maps.Keys(routing.Models)) {
		model := routing.Models[name]
		p.Row(name, n(model.Chosen), n(model.Right), n(model.Wrong))
	}
	if routing.Compared > 0 {
		p.Row(fmt.Sprintf("Estimate: routing %s %s on %s, against the host's own model at the costs given.",
			saved, dollars(routing.EstimatedSavedUSD), page.Count(routing.Compared, "prompt")))
	}
}

func dollars(usd float64) string {
	switch {
	case usd < 0:
		return "-" + dollars(math.Abs(usd))
	case usd > 0 && usd < 0.1:
		return fmt.Sprintf("$%.4f", usd)
	}
	return fmt.Sprintf("$%.2f", usd)
}
