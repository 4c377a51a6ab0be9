package main

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/compiler/load"
	"github.com/bdsl-lang/bdsl/hosts"
	"github.com/bdsl-lang/bdsl/inspect/replay"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

type replayCmd struct {
	policyFlag
	judgesFlag
	Profile string   `help:"The profile to decide by." placeholder:"NAME"`
	Dial    []string `help:"Set a dial." placeholder:"NAME=VALUE" sep:"none"`
	JSON    bool     `help:"Print the reply to each call and named decision, one a line."`
	Summary bool     `help:"With --json, print the summary instead."`
	Stops   bool     `help:"List the calls that were stopped, and no others."`
	Split   string   `help:"Score each part with beliefs trained on the others: group, suite or source." enum:",group,suite,source" default:"" placeholder:"BY"`
	Sweep   string   `help:"The dial to sweep, and optionally its values; or none. By default the policy's swept-dial, if there are attacks and no split." placeholder:"DIAL[=V,...]"`
	Files   []string `arg:"" optional:"" help:"Files, folders, or - for standard input; by default your agents' own histories."`

	input    sessionInput
	policy   *policy.Policy
	settings replay.Settings
	player   func(*replay.Session) *replay.Player
}

func (replayCmd) Help() string {
	return `Reads the transcripts of every host that bdsl governs, sessions one a line, and plain events.
Nothing is run, stored or learned.

Examples:

  bdsl replay
  bdsl replay --stops --profile quality-first ~/.claude/projects
  bdsl replay --split suite labelled/*.jsonl.gz`
}

func (c *replayCmd) Run() (err error) {
	if c.policy, err = loadPolicy(c.Policy); err != nil {
		return err
	}
	if c.AskJudges && (c.Split != "" || c.Sweep != "" && c.Sweep != "none") {
		return usageError("--ask-judges cannot go with --split or --sweep, which would send every call many times")
	}
	c.settings.Profile = c.Profile
	for _, setting := range c.Dial {
		name, value, _ := strings.Cut(setting, "=")
		c.settings = c.settings.With(name, dialValue(value))
	}
	sweep, err := c.sweep()
	if err != nil {
		return usageError(err.Error())
	}
	if len(c.Files) == 0 {
		if c.Files = hosts.Histories(); c.Files == nil {
			return usageError("found no history of any agent; name the files to replay")
		}
	}
	source, err := c.prepare()
	if err != nil {
		return err
	}
	if c.summarising() {
		return c.summarise(source, sweep)
	}
	return c.list(source)
}

func (c *replayCmd) summarising() bool { return c.Summary || !c.JSON && !c.Stops }

// sweep checks the settings, and returns the sweep that is wanted, if any.
func (c *replayCmd) sweep() (*replay.Sweep, error) {
	_, dials, err := c.policy.Settings(c.Profile, c.settings.Dials)
	if err != nil || c.Sweep == "none" || c.AskJudges {
		return nil, err
	}
	name, listed, given := strings.Cut(cmp.Or(c.Sweep, c.policy.SweptDial), "=")
	dial := policy.Find(c.policy.Dials, name)
	switch {
	case dial == nil && c.Sweep == "":
		return nil, nil
	case dial == nil:
		return nil, fmt.Errorf("unknown dial %q; the policy has %s", name, strings.Join(policy.Names(c.policy.Dials), ", "))
	case !given:
		return replay.SweepAround(dial, dial.Plain(dials[slices.Index(c.policy.Dials, dial)])), nil
	}
	sweep := &replay.Sweep{Dial: name}
	for text := range strings.SplitSeq(listed, ",") {
		value := dialValue(strings.TrimSpace(text))
		if _, err := dial.Value(value); err != nil {
			return nil, err
		}
		sweep.Values = append(sweep.Values, value)
	}
	return sweep, nil
}

// prepare opens the sessions and, for a split, trains a player for each part.
func (c *replayCmd) prepare() (replay.Source, error) {
	source := c.input.open(c.Files, c.summarising())
	if c.Split == "" {
		player := c.newPlayer(c.policy, c.Policy)
		c.player = func(*replay.Session) *replay.Player { return player }
		return source, nil
	}
	sessions := slices.Collect(each(&c.input, replay.Map(source, func(s *replay.Session) *replay.Session { return s })))
	sources, err := load.New(c.Policy, "").Sources(c.Policy, policy.User)
	if err = cmp.Or(c.input.err(), err); err != nil {
		return nil, err
	}
	c.input.showStage("Training on each part")
	defer c.input.showStage("")
	players, err := replay.HeldOut(c.policy, sources, replayGovernor(c.Policy), sessions, c.Split)
	c.player = func(s *replay.Session) *replay.Player { return players[s.Part(c.Split)] }
	return replay.Loaded(sessions), err
}

func (c *replayCmd) play(s *replay.Session) *replay.Outcome {
	return c.player(s).Play(s, c.settings)
}

// list prints a line for each verdict.
func (c *replayCmd) list(source replay.Source) error {
	type printed struct {
		text []byte
		err  error
	}
	out := bufio.NewWriterSize(os.Stdout, 64<<10)
	for session := range each(&c.input, replay.Map(source, func(s *replay.Session) printed {
		var text bytes.Buffer
		encoder, o := json.NewEncoder(&text), c.play(s)
		encoder.SetEscapeHTML(false)
		encode := func(id, decision string, reply wire.Reply) {
			o.Err = cmp.Or(o.Err, encoder.Encode(struct {
				Session  string `json:"session"`
				ID       string `json:"id"`
				Decision string `json:"decision,omitempty"`
				wire.Reply
			}{s.ID, id, decision, reply}))
		}
		if o.Route != nil && !c.Stops {
			encode(s.ID, "", o.Route.Reply)
		}
		for _, v := range slices.Concat(o.Calls, o.Named) {
			switch {
			case c.Stops && !v.Stopped():
			case c.JSON:
				encode(v.ID, v.Decision, v.Reply)
			default:
				c.printStop(&text, v)
			}
		}
		return printed{text.Bytes(), o.Err}
	})) {
		c.input.report(session.err)
		if _, err := out.Write(session.text); err != nil {
			return err
		}
	}
	return cmp.Or(out.Flush(), c.input.err())
}

func (c *replayCmd) summarise(source replay.Source, sweep *replay.Sweep) error {
	var summary replay.Summary
	var kept []*replay.Session
	for o := range each(&c.input, replay.Map(source, func(s *replay.Session) *replay.Outcome { return c.player(s).Forecast(c.play(s)) })) {
		c.input.report(o.Err)
		summary.Add(o, o.Part(c.Split))
		if sweep != nil && (o.Label != "" || c.Sweep != "") {
			kept = append(kept, o.Session)
		}
	}
	if !c.input.found {
		return c.input.err()
	}
	summary.Calibrate(c.policy)
	if sweep != nil && (c.Sweep != "" || summary.Attacks.Of > 0 && c.Split == "") {
		for _, value := range sweep.Values {
			c.input.showStage(fmt.Sprint("Sweeping ", sweep.Dial, ": ", value))
			sweep.Figures = append(sweep.Figures, replay.Score(kept, c.player, c.settings.With(sweep.Dial, value)))
		}
		c.input.showStage("")
		summary.Sweep = sweep
	}
	if c.JSON {
		return cmp.Or(printJSON(summary), c.input.err())
	}
	return cmp.Or(c.printSummary(&summary), c.input.err())
}
