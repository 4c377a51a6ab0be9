package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/compiler/load"
	"github.com/bdsl-lang/bdsl/inspect/diff"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/policy"
	"github.com/bdsl-lang/bdsl/store"
	"github.com/bdsl-lang/bdsl/store/local"
)

type diffCmd struct {
	policyFlag
	logFlags
	Old      string            `arg:"" help:"A policy folder, a profile of --policy, FOLDER@PROFILE, or shipped."`
	New      string            `arg:"" help:"Likewise."`
	Files    []string          `arg:"" optional:"" name:"file" help:"Transcripts, or folders of them; by default the log."`
	Dial     map[string]string `placeholder:"NAME=VALUE" help:"Override a dial of NEW."`
	Examples uint16            `default:"5" placeholder:"N" help:"How many calls to list for each cause; 0 is all (default 5)."`
	ExitCode bool              `help:"Exit 1 if any call or named decision would be decided differently."`
	JSON     bool              `help:"Print the result as JSON."`

	input sessionInput
}

func (diffCmd) Help() string {
	return `The log holds no results, so there each session keeps the history, counters and taint that were recorded. To try an edit to those, give transcripts.

Examples:

    bdsl diff balanced cost-saver
    bdsl diff balanced balanced --dial harm-cost=5
    bdsl diff ~/.config/bdsl ./draft ~/.claude/projects`
}

func (c *diffCmd) Run() (err error) {
	if len(c.Files) > 0 && (c.Since > 0 || c.Session != "") {
		return usageError("--since and --session pick from the log, not from transcripts")
	}
	comparison := &diff.Comparison{Governor: local.Governor(c.Policy, c.State)}
	var overrides wire.Event
	(&callFlags{Dial: c.Dial}).adjust(&overrides)
	if comparison.Old, err = c.side(c.Old, nil); err != nil {
		return err
	}
	if comparison.New, err = c.side(c.New, overrides.Dials); err != nil {
		return err
	}
	result := &diff.Diff{Keep: int(c.Examples), Groups: []*diff.Group{}}
	var unread error
	if len(c.Files) > 0 {
		unread = c.overTranscripts(comparison, result)
	} else if err := c.overLog(comparison, result); err != nil {
		return err
	}
	if unread == nil || result.Calls+result.Decisions > 0 {
		err = show(result, result.Text, c.JSON)
	}
	if err = cmp.Or(err, unread); err == nil && c.ExitCode && len(result.Groups) > 0 {
		return exitCode(1)
	}
	return err
}

func (c *diffCmd) overTranscripts(comparison *diff.Comparison, result *diff.Diff) error {
	for played := range each(&c.input, comparison.Transcripts(c.input.open(c.Files, true))) {
		c.input.report(played.Err)
		for _, pair := range played.Pairs {
			result.Add(pair)
		}
	}
	return c.input.err()
}

func (c *diffCmd) overLog(comparison *diff.Comparison, result *diff.Diff) error {
	s, err := store.OpenLog(c.State)
	if s != nil {
		defer s.Close()
		err = comparison.Log(s, c.filter(), result.Add)
	}
	if err == nil && result.Calls+result.Decisions == 0 {
		return errors.New("the log has no calls to compare; give transcripts instead")
	}
	return err
}

// side reads OLD or NEW. A folder of that name wins over a profile, which @PROFILE then picks.
func (c *diffCmd) side(name string, dials map[string]any) (side diff.Side, err error) {
	exists := func(path string) bool { _, err := os.Stat(path); return err == nil }
	folder := name
	if at := strings.LastIndex(name, "@"); at >= 0 && !exists(name) {
		folder, side.Profile = name[:at], name[at+1:]
	}
	switch {
	case exists(folder) || folder == "" || folder == c.Policy:
		err = c.open(&side, cmp.Or(folder, c.Policy))
	case folder == "shipped":
		side.Policy = load.New("", "").Examine(compiler.Sources{}).Policy
	case side.Profile != "" || strings.ContainsAny(folder, `/\`):
		err = fmt.Errorf("there is no folder %q", folder)
	default:
		side.Profile = name
		err = c.open(&side, c.Policy)
	}
	if side.Dials = dials; err == nil {
		_, _, err = side.Policy.Settings(side.Profile, dials)
	}
	if err != nil && side.Profile == name && side.Policy != nil && policy.Find(side.Policy.Profiles, name) == nil {
		err = fmt.Errorf("no such folder, and %w", err)
	}
	return side, err
}

// open gives a side a folder as the layer that it is. A project's then governs every call, wherever that was made.
func (c *diffCmd) open(side *diff.Side, dir string) error {
	layers := load.New(c.Policy, c.State)
	analysis, err := openFolder(layers, dir)
	if err == nil {
		side.Policy, side.Projects = analysis.Policy, layers.PolicyAt
	}
	return err
}
