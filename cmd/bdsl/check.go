package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/compiler/load"
	"github.com/bdsl-lang/bdsl/compiler/pack"
	"github.com/bdsl-lang/bdsl/hosts"
	"github.com/bdsl-lang/bdsl/hosts/relay"
	"github.com/bdsl-lang/bdsl/internal/atomicfile"
	"github.com/bdsl-lang/bdsl/internal/dirs"
	"github.com/bdsl-lang/bdsl/internal/safetext"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/runtime/policy"
	"github.com/bdsl-lang/bdsl/store"
)

// folderArgs are the arguments of the commands that examine a policy folder.
type folderArgs struct {
	policyFlag
	stateFlag
	JSON  bool   `help:"Print the result as JSON."`
	Layer string `enum:",managed,user,project" default:"" placeholder:"LAYER" help:"Take the folder for a managed, a user or a trusted project folder; by default, for what it is."`
	Dir   string `arg:"" optional:"" help:"The policy folder; by default --policy, and that of the project here."`
}

// folders reads those that are to be examined, each over the layers below it.
func (a *folderArgs) folders(layers *load.Stack) ([]compiler.Sources, error) {
	dir := cmp.Or(a.Dir, a.Policy)
	if missing(dir) && (a.Dir != "" || dir != dirs.Policy()) {
		return nil, fmt.Errorf("there is no folder %s", dir)
	}
	layer, stated := map[string]policy.Layer{"managed": policy.Managed, "user": policy.User, "project": policy.Project}[a.Layer]
	if !stated {
		layer = layers.LayerOf(dir)
	}
	sources, err := layers.Sources(dir, layer)
	sources.Untrusted = sources.Untrusted && !stated
	project := projectHere(layers)
	if a.Dir != "" {
		project = filepath.Join(a.Dir, load.ProjectFolder)
	}
	if err != nil || stated || layer != policy.User || project == "" || missing(project) || layers.LayerOf(project) != policy.Project {
		return []compiler.Sources{sources}, err
	}
	above, err := layers.Sources(project, policy.Project)
	if a.Dir != "" && len(sources.Files) == 0 { // it is the repository that was named
		return []compiler.Sources{above}, err
	}
	return []compiler.Sources{sources, above}, err
}

// projectHere returns the project folder that governs the working directory, or "".
func projectHere(layers *load.Stack) string {
	here, _ := os.Getwd() // no folder governs one that is gone
	return layers.FolderAt(here)
}

// examine compiles each folder, gives a sound policy to inspect, and reports what either found.
// inspect may add to the JSON result.
func (a *folderArgs) examine(inspect func(compiler.Sources, *policy.Policy, map[string]any) (lang.Diagnostics, string)) error {
	layers := load.New(a.Policy, a.State)
	folders, err := a.folders(layers)
	if err != nil {
		return err
	}
	found, result := lang.Diagnostics{}, map[string]any{"policy": ""}
	var summaries []string
	for _, sources := range folders {
		analysis := layers.Examine(sources)
		for _, d := range analysis.Diagnostics {
			// A folder that sets out to weaken a managed rule still serves, but does not do what it says.
			d.Warning = d.Warning && d.Code != compiler.Managed
			if !slices.ContainsFunc(found, func(seen *lang.Diagnostic) bool { return seen.Error() == d.Error() }) {
				found = append(found, d)
			}
		}
		if sources.Layer != policy.User {
			result["layer"] = sources.Layer.String()
		}
		if found.Failed() {
			break
		}
		more, summary := inspect(sources, analysis.Policy, result)
		if result["policy"], found = analysis.Policy.Hash, append(found, more...); summary != "" {
			first, _, _ := strings.Cut(summary, "\n")
			summaries = append(summaries, first+layerRemark(sources)+summary[len(first):])
		}
	}
	if a.JSON {
		result["ok"], result["diagnostics"] = !found.Failed(), found
		err = printJSON(result)
	} else if printDiagnostics(found); summaries != nil {
		fmt.Println(strings.Join(summaries, "\n"))
	}
	if found.Failed() {
		return exitCode(1)
	}
	return err
}

func layerRemark(sources compiler.Sources) string {
	switch {
	case sources.Layer == policy.User:
		return ""
	case sources.Untrusted:
		return " (project layer, untrusted)"
	}
	return fmt.Sprintf(" (%s layer)", sources.Layer)
}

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

type testCmd struct{ folderArgs }

func (testCmd) Help() string { return "Example:\n\n  bdsl test examples/night-shift" }

func (c *testCmd) Run() error {
	var passed, failed int
	return c.examine(func(sources compiler.Sources, p *policy.Policy, result map[string]any) (found lang.Diagnostics, summary string) {
		count := func(tests int, failures lang.Diagnostics) string {
			found, passed, failed = append(found, failures...), passed+tests-len(failures), failed+len(failures)
			result["passed"], result["failed"] = passed, failed
			return fmt.Sprintf("%d passed, %d failed", tests-len(failures), len(failures))
		}
		summary = count(len(p.Tests), engine.RunTests(p))
		lock, _ := sources.Lock() // it has compiled
		for _, name := range lock.Names() {
			summary += fmt.Sprintf("\npack %s: %s", name, count(pack.Test(sources, name)))
		}
		return found, summary
	})
}

// openFolder compiles a folder as the layer that it is, and prints its errors if it has any.
func openFolder(layers *load.Stack, dir string) (*compiler.Analysis, error) {
	if missing(dir) && dir != dirs.Policy() {
		fmt.Fprintf(os.Stderr, "bdsl: there is no folder %s, so only the shipped policy applies\n", dir)
	}
	analysis, err := layers.Open(dir)
	if found, ok := errors.AsType[lang.Diagnostics](err); ok {
		printDiagnostics(found)
		return nil, exitCode(1)
	}
	return analysis, err
}

// loadLayers returns the policy of a user's folder, and the layers around it.
func loadLayers(dir, state string) (*policy.Policy, *load.Stack, error) {
	layers := load.New(dir, state)
	analysis, err := openFolder(layers, dir)
	if err != nil {
		return nil, nil, err
	}
	return analysis.Policy, layers, nil
}

// loadPolicy is loadLayers for a command that has no use for projects.
func loadPolicy(dir string) (*policy.Policy, error) {
	p, _, err := loadLayers(dir, "")
	return p, err
}

// missing is no fault in the default folder, but one that was named may be misspelt.
func missing(dir string) bool {
	_, err := os.Stat(dir)
	return errors.Is(err, os.ErrNotExist)
}

func printDiagnostics(found lang.Diagnostics) {
	if len(found) > 0 {
		fmt.Fprintln(os.Stderr, found.String())
	}
}

func printJSON(v any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(v)
}
