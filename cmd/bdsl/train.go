package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/inspect/replay"
	"github.com/bdsl-lang/bdsl/internal/atomicfile"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

type trainCmd struct {
	policyFlag
	judgesFlag
	Out    string   `help:"The folder to write to; by default the policy folder." placeholder:"DIR"`
	Belief []string `help:"Train only these beliefs." placeholder:"NAME"`
	Credit string   `help:"Who made the data, for the files to say; by default the sessions' sources." placeholder:"TEXT"`
	JSON   bool     `help:"Print what was written as JSON."`
	Files  []string `arg:"" help:"Files or folders of labelled sessions, or - for standard input."`
}

func (trainCmd) Help() string {
	return `Each belief's :label says what a recorded call teaches it. The files hold feature values and counts,
nothing from the sessions, and take the place of any counts of the same name, the shipped ones included.

Example:

  bdsl train --belief unsafe --credit "Our red team's runs." attacks.jsonl.gz`
}

func (c *trainCmd) Run() error {
	policy, err := loadPolicy(c.Policy)
	if err != nil {
		return err
	}
	beliefs, err := c.chosen(policy)
	if err != nil {
		return err
	}
	lessons, sources, err := c.learn(policy)
	if err != nil {
		return err
	}
	written := 0
	for _, b := range beliefs {
		counts := lessons.Counts(b)
		if len(counts.Rows) == 0 {
			continue
		}
		counts.Credit = cmp.Or(c.Credit, "Counted from "+strings.Join(sources, ", ")+".")
		if err := c.write(b, counts); err != nil {
			return err
		}
		written++
	}
	if written == 0 {
		return errors.New("the sessions teach no belief anything; see :label and :counts in docs/replay.md")
	}
	return nil
}

func (c *trainCmd) chosen(compiled *policy.Policy) ([]*policy.Belief, error) {
	beliefs := slices.DeleteFunc(slices.Clone(compiled.Beliefs), func(b *policy.Belief) bool { return b.CountsFile == "" })
	for _, name := range c.Belief {
		if policy.Find(beliefs, name) == nil {
			return nil, usageError(fmt.Sprintf("cannot train %q; the beliefs with :counts are %s", name, strings.Join(policy.Names(beliefs), ", ")))
		}
	}
	beliefs = slices.DeleteFunc(beliefs, func(b *policy.Belief) bool { return c.Belief != nil && !slices.Contains(c.Belief, b.Name) })
	for _, b := range beliefs {
		if !filepath.IsLocal(b.CountsFile) || !strings.HasSuffix(b.CountsFile, ".counts.json") {
			return nil, fmt.Errorf("%v: :counts must name a .counts.json file inside the policy folder", b.Place)
		}
	}
	return beliefs, nil
}

// learn counts the sessions, and names their sources. Any bad input fails it, so that no partial counts are written.
func (c *trainCmd) learn(policy *policy.Policy) (*replay.Lessons, []string, error) {
	var input sessionInput
	player, lessons := c.newPlayer(policy, c.Policy), replay.NewLessons(policy)
	sources := map[string]bool{}
	for o := range each(&input, replay.Map(input.open(c.Files, true), func(s *replay.Session) *replay.Outcome {
		return player.Play(s, replay.Settings{})
	})) {
		if o.Label == "" && o.Routing == nil {
			return nil, nil, &replay.Problem{File: o.File, Line: o.Line, Err: errors.New(`the session has no "label": benign, safe or unsafe`)}
		}
		input.report(o.Err)
		lessons.AddOutcome(o)
		sources[cmp.Or(o.Source, filepath.Base(o.File))] = true
	}
	return lessons, slices.Sorted(maps.Keys(sources)), input.err()
}

func (c *trainCmd) write(b *policy.Belief, counts compiler.Counts) error {
	path := filepath.Join(cmp.Or(c.Out, c.Policy), b.CountsFile)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if err := atomicfile.Write(path, replay.Encode(counts), 0o644); err != nil {
		return err
	}
	var yes, no float64
	for _, row := range counts.Rows {
		yes, no = yes+row.Yes, no+row.No
	}
	if c.JSON {
		return printJSON(map[string]any{"belief": b.Name, "file": path, "yes": yes, "no": no, "contexts": len(counts.Rows)})
	}
	fmt.Printf("%s: %.0f yes and %.0f no in %d contexts, written to %s\n", b.Name, yes, no, len(counts.Rows), path)
	if b.Shipped() && c.Out == "" {
		fmt.Println("  These take the place of the shipped counts; delete the file to get those back.")
	}
	return nil
}
