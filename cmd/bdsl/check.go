package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/compiler/load"
	"github.com/bdsl-lang/bdsl/hosts"
	"github.com/bdsl-lang/bdsl/hosts/relay"
	"github.com/bdsl-lang/bdsl/internal/atomicfile"
	"github.com/bdsl-lang/bdsl/internal/safetext"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/runtime/policy"
	"github.com/bdsl-lang/bdsl/store"
)

type checkCmd struct {
	folderArgs
	Fix bool `help:"First rewrite the files, to mend the errors about names that have an exact fix."`
}

func (checkCmd) Help() string {
	return "Examples:\n\n  bdsl check ~/.config/bdsl\n  bdsl check --fix\n  bdsl check --layer managed ./company-policy"
}

func (c *checkCmd) Run() error {
	if c.Fix {
		if err := c.fix(); err != nil {
			return err
		}
	}
	dir := cmp.Or(c.Dir, c.Policy)
	layers := load.New(dir, c.State)
	if log, _ := store.OpenLog(c.State); log != nil { // doctor finds what is wrong with it
		_ = layers.Recall(log)
		_ = log.Close()
	}
	if gone := layers.User.Read().Err; missing(dir) && gone != nil {
		return gone
	}
	var settings lang.Diagnostics
	if err := relay.CheckSettings(dir, hosts.Governed()); err != nil && layers.LayerOf(dir) == policy.User {
		settings = append(settings, lang.Errorf(lang.Span{}, "settings", "%v", err))
	}
	return c.examine(func(sources compiler.Sources, p *policy.Policy, _ map[string]any) (lang.Diagnostics, string) {
		if traps := append(settings, engine.CheckDials(p)...); traps.Failed() {
			return traps, ""
		}
		// The policy is sound, but the daemon may not take it.
		failures := engine.RunTests(p)
		for _, failure := range failures {
			failure.Warning = true
		}
		rules := len(p.Rules)
		if p.Untrusted != nil {
			rules += len(p.Untrusted.Rules)
		}
		summary := fmt.Sprintf("ok: policy %s has %d dials, %d profiles, %d features and %d rules", p.Hash, len(p.Dials), len(p.Profiles), len(p.Features), rules)
		lock, _ := sources.Lock() // it has compiled
		for _, name := range lock.Names() {
			summary += fmt.Sprintf("\npack %s: %s", name, safetext.Line(lock[name].String()))
		}
		return append(engine.CheckRules(p), failures...), summary
	})
}

func (c *checkCmd) fix() error {
	folders, err := c.folders(load.New(c.Policy, c.State))
	if err != nil {
		return err
	}
	for _, sources := range folders {
		fixed, mended := compiler.Fix(sources, compiler.Options{Cache: &compiler.Cache{}})
		for name, text := range fixed.Files {
			if !bytes.Equal(text, sources.Files[name]) {
				if err := atomicfile.Write(filepath.Join(sources.Dir, name), text, 0o644); err != nil {
					return err
				}
			}
		}
		for _, d := range mended {
			first, _, _ := strings.Cut(d.Fix, "\n")
			fmt.Fprintln(os.Stderr, safetext.Line(fmt.Sprintf("%v: fixed: %s", d.Span, first)))
		}
	}
	return nil
}
