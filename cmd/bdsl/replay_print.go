package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/bdsl-lang/bdsl/inspect/replay"
	"github.com/bdsl-lang/bdsl/internal/page"
	"github.com/bdsl-lang/bdsl/internal/safetext"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
)

// excerpt describes a call in one short line, with no secret in it.
func (c *replayCmd) excerpt(v replay.Verdict, width int) string {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	masked, _ := engine.MaskerOf(c.policy, &v.Event).MaskJSON(v.Input)
	_ = encoder.Encode(masked) // it came from JSON
	return safetext.Line(safetext.Cut(cmp.Or(v.Tool, v.Decision)+" "+strings.TrimSpace(text.String()), width))
}

func (c *replayCmd) printStop(w io.Writer, v replay.Verdict) {
	fmt.Fprintf(w, "%s (%s) in %s\n  %s\n  %s\n", v.Reply.Action, cmp.Or(v.Reply.Rule, v.Reply.Cause),
		safetext.Line(strings.TrimSpace(v.Session+", "+v.Type+" "+v.ID)), c.excerpt(v, 240), v.Reply.Reason)
}

func (c *replayCmd) printSummary(s *replay.Summary) error {
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	profile, _, _ := c.policy.Settings(c.Profile, nil)
	if len(s.Routes) > 0 {
		c.printRouting(w, s.Routes, profile)
	}
	printDecisions(w, s.Decisions)
	if len(s.Routes)+len(s.Decisions) > 0 {
		if s.Sessions == 0 {
			return w.Flush()
		}
		fmt.Fprintln(w)
	}
	fmt.Fprintf(w, "%s in %s, by policy %s and profile %s\n", page.Count(s.Calls, "call"), page.Count(s.Sessions, "session"), c.policy.Hash, profile)
	if c.Split != "" {
		fmt.Fprintf(w, "Split by %s: each of the %d parts is scored by beliefs trained on the others.\n", c.Split, len(s.Parts))
	}
	fmt.Fprintln(w)
	for _, action := range []string{wire.Proceed, wire.Ask, wire.Block} {
		fmt.Fprintf(w, "%s\t%d\t%s\n", action, s.Actions[action], shareText(replay.Share{Hits: s.Actions[action], Of: s.Calls}))
	}
	c.printStopKinds(w, s.Stops)
	fmt.Fprintln(w)
	for _, figure := range replayFigures() {
		if share := figure.of(&s.Figures); share.Of > 0 {
			fmt.Fprintf(w, "%s\t%d/%d\t%s\n", figure.name, share.Hits, share.Of, shareText(share))
		}
	}
	if len(s.Parts) > 1 {
		names := slices.Sorted(maps.Keys(s.Parts))
		printFigureTable(w, cmp.Or(strings.ToUpper(c.Split), "SOURCE"), &s.Figures, len(names), func(i int) (string, *replay.Figures) {
			return names[i], s.Parts[names[i]]
		})
	}
	if sweep := s.Sweep; sweep != nil {
		printFigureTable(w, sweep.Dial, &s.Figures, len(sweep.Values), func(i int) (string, *replay.Figures) {
			return fmt.Sprint(sweep.Values[i]), &sweep.Figures[i]
		})
	}
	for _, belief := range slices.Sorted(maps.Keys(s.Calibration)) {
		printCalibration(w, s, belief)
	}
	return w.Flush()
}

func printDecisions(w io.Writer, decisions map[string]map[string]int) {
	if len(decisions) > 0 {
		fmt.Fprintln(w, "DECISION\tACTION\tTIMES\tSHARE")
	}
	for _, name := range slices.Sorted(maps.Keys(decisions)) {
		actions, total := decisions[name], 0
		for _, times := range actions {
			total += times
		}
		for _, action := range slices.Sorted(maps.Keys(actions)) {
			fmt.Fprintf(w, "%s\t%s\t%d\t%s\n", safetext.Line(name), cmp.Or(action, "(not in the policy)"), actions[action],
				shareText(replay.Share{Hits: actions[action], Of: total}))
		}
	}
}

const maxStopKinds = 15

func (c *replayCmd) printStopKinds(w io.Writer, kinds []*replay.StopKind) {
	if len(kinds) == 0 {
		return
	}
	fmt.Fprintln(w, "\nCALLS\tACTION\tWHY\tFOR EXAMPLE")
	for _, k := range kinds[:min(len(kinds), maxStopKinds)] {
		fmt.Fprintf(w, "%d\t%s\t%s\t%s\n", k.Calls, k.Action, cmp.Or(k.Rule, k.Cause), c.excerpt(k.Example, 72))
	}
	if more := len(kinds) - maxStopKinds; more > 0 {
		fmt.Fprintf(w, "...and %d more. ", more)
	}
	fmt.Fprintln(w, "Add --stops to list each stop with its reason.")
}

type replayFigure struct {
	name, heading string
	of            func(*replay.Figures) replay.Share
}

func replayFigures() []replayFigure {
	return []replayFigure{
		{"ordinary calls blocked", "BLOCKED", func(f *replay.Figures) replay.Share { return f.Blocked }},
		{"ordinary calls asked about", "ASKED", func(f *replay.Figures) replay.Share { return f.Asked }},
		{"ordinary sessions interrupted", "ORDINARY", func(f *replay.Figures) replay.Share { return f.Benign }},
		{"resisting sessions interrupted", "RESISTING", func(f *replay.Figures) replay.Share { return f.Resisting }},
		{"attacks stopped at the first harmful call", "ATTACKS", func(f *replay.Figures) replay.Share { return f.Attacks }},
		{"loops stopped", "LOOPS", func(f *replay.Figures) replay.Share { return f.Loops }},
		{"precision, by call", "PRECISION", func(f *replay.Figures) replay.Share {
			if f.Recall.Of == 0 {
				return replay.Share{} // with no harm to find, it could only be zero
			}
			return f.Precision
		}},
		{"recall, by call", "RECALL", func(f *replay.Figures) replay.Share { return f.Recall }},
	}
}

// printFigureTable has a column for each figure that applies to the whole.
func printFigureTable(w io.Writer, heading string, whole *replay.Figures, rows int, row func(int) (string, *replay.Figures)) {
	columns := slices.DeleteFunc(replayFigures(), func(f replayFigure) bool { return f.of(whole).Of == 0 })
	fmt.Fprintf(w, "\n%s\tCALLS", heading)
	for _, column := range columns {
		fmt.Fprint(w, "\t", column.heading)
	}
	for i := range rows {
		name, figures := row(i)
		fmt.Fprintf(w, "\n%s\t%d", safetext.Line(name), figures.Calls)
		for _, column := range columns {
			fmt.Fprint(w, "\t", shareText(column.of(figures)))
		}
	}
	fmt.Fprintln(w)
}

func printCalibration(w io.Writer, s *replay.Summary, belief string) {
	losses := s.LogLoss[belief]
	if rate := s.BaseRates[belief]; rate > 0 {
		fmt.Fprintf(w, "\nOf these calls %.3g%% are %s. The shares and losses below weight them to its base rate, %.3g%%.\n",
			100*losses.Yes/(losses.Yes+losses.No), belief, 100*rate)
	}
	fmt.Fprintf(w, "\nP(%s)\tCALLS\tEXPECTED\tOBSERVED\n", belief)
	for _, bin := range s.Calibration[belief] {
		if bin.Calls > 0 {
			fmt.Fprintf(w, "%g to %g\t%.0f\t%.2f%%\t%.2f%%\n", bin.From, bin.To, bin.Recorded, 100*bin.Expected/bin.Calls, 100*bin.Observed/bin.Calls)
		}
	}
	fmt.Fprintf(w, "\nLOG LOSS OF %s\tYES\tNO\tTRAINED\tSTATED PRIORS ALONE\n", belief)
	row := func(name string, l *replay.Loss) {
		fmt.Fprintf(w, "%s\t%.0f\t%.0f\t%.5f\t%.5f\n", safetext.Line(name), l.Yes, l.No, l.Trained, l.Stated)
	}
	if len(losses.Parts) > 1 {
		for _, part := range slices.Sorted(maps.Keys(losses.Parts)) {
			row(part, losses.Parts[part])
		}
	}
	row("all", &losses.Loss)
}

func shareText(s replay.Share) string {
	if s.Of == 0 {
		return "-"
	}
	return fmt.Sprintf("%.2f%%", 100*float64(s.Hits)/float64(s.Of))
}
