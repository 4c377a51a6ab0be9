package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/compiler/load"
	"github.com/bdsl-lang/bdsl/compiler/pack"
	"github.com/bdsl-lang/bdsl/inspect/diff"
	"github.com/bdsl-lang/bdsl/internal/page"
	"github.com/bdsl-lang/bdsl/internal/safetext"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/runtime/policy"
	"github.com/bdsl-lang/bdsl/store"
	"github.com/bdsl-lang/bdsl/store/local"
)

type packFlags struct {
	policyFlag
	stateFlag
	Project bool `xor:"layer" help:"In this project's .bdsl folder, and not in yours."`
	Managed bool `xor:"layer" help:"In the managed folder."`
}

// A packChange is some packs on their way into a folder, or out of it. Nothing is written until it is saved.
type packChange struct {
	*packFlags
	layers        *load.Stack
	before, after compiler.Sources
	lock          compiler.Lock // before
	packs         []*pack.Pack
}

// open reads the chosen layer's folder, which must have the named packs.
func (f *packFlags) open(names ...string) (c *packChange, err error) {
	c = &packChange{packFlags: f, layers: load.New(f.Policy, f.State)}
	dir, layer := f.Policy, c.layers.LayerOf(f.Policy)
	if f.Managed {
		dir, layer = c.layers.Managed.Dir, policy.Managed
	} else if f.Project {
		here, err := os.Getwd()
		if err != nil {
			return nil, err
		}
		root, _ := load.RepositoryOf(here)
		dir, layer = filepath.Join(root, load.ProjectFolder), policy.Project
	}
	if c.before, err = c.layers.Sources(dir, layer); err != nil {
		return nil, err
	}
	c.before.Untrusted = false // it is judged by all that it would do once trusted
	if c.lock, err = c.before.Lock(); err != nil {
		return nil, err
	}
	for _, name := range names {
		if _, added := c.lock[name]; !added {
			return nil, lang.Errorf(lang.Span{}, "unknown-pack", "the %s layer has no pack %q", layer, name).Suggest(name, c.lock.Names())
		}
	}
	return c, nil
}

func (c *packChange) get(name string, from compiler.Pin) error {
	if slices.ContainsFunc(c.packs, func(p *pack.Pack) bool { return p.Name == name }) {
		return usageError("two packs would be called " + name)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	p, err := pack.Get(ctx, name, from, term.IsTerminal(int(os.Stdin.Fd())))
	c.packs = append(c.packs, p)
	return err
}

// verify refuses a change after which a pack would fail its tests, or the folder would not go live.
func (c *packChange) verify() (err error) {
	if c.after, err = pack.With(c.before, c.packs...); err != nil {
		return err
	}
	for _, p := range c.packs {
		if p.Files == nil {
			continue
		} else if _, failures := pack.Test(c.after, p.Name); failures != nil {
			printDiagnostics(failures)
			return fmt.Errorf("the pack %s does not compile and pass its tests, so nothing was changed", p.Name)
		}
	}
	analysis := c.layers.Examine(c.after)
	if printDiagnostics(analysis.Diagnostics); analysis.Diagnostics.Failed() {
		return fmt.Errorf("%s would not load, so nothing was changed", c.before.Dir)
	}
	failures := c.newFailures(analysis.Policy)
	if printDiagnostics(failures); failures.Failed() {
		return errors.New("a test of yours would fail, so nothing was changed; change the test first, or delete its file if bdsl allow or deny wrote it")
	}
	return nil
}

// newFailures returns the folder's tests that the change would break.
func (c *packChange) newFailures(after *policy.Policy) lang.Diagnostics {
	failures := engine.RunTests(after)
	if failures == nil {
		return nil
	}
	var known lang.Diagnostics
	if before := c.layers.Examine(c.before); !before.Diagnostics.Failed() {
		known = engine.RunTests(before.Policy)
	}
	return failures.Beyond(known)
}

func (c *packChange) warnOfEdits() (found bool) {
	for _, p := range c.packs {
		if len(c.before.PackFiles(p.Name)) > 0 && edited(c.before, c.lock, p.Name) {
			found = true
			fmt.Printf("The files of %s have been edited, and those edits would be lost.\n", p.Name)
		}
	}
	return found
}

// compare prints what the change would decide otherwise in the user's log.
func (c *packChange) compare() error {
	log, err := store.OpenLog(c.State)
	if log == nil {
		if err == nil {
			fmt.Println("There is no log to compare verdicts on.")
		}
		return err
	}
	defer log.Close()
	comparison := &diff.Comparison{Old: c.side(c.before), New: c.side(c.after), Governor: local.Governor(c.Policy, c.State)}
	if comparison.Old.Policy == nil || comparison.New.Policy == nil {
		fmt.Println("Verdicts cannot be compared, since your policy does not load as it is.")
		return nil
	}
	end, err := log.End()
	if err != nil {
		return err
	}
	result, where := &diff.Diff{Keep: 5}, "your log"
	if end > diff.LookBack {
		where = "the latest " + page.Count(diff.LookBack, "event") + " of your log"
	}
	if err = comparison.Log(log, store.Filter{After: max(0, end-diff.LookBack)}, result.Add); err == nil {
		fmt.Printf("In %s, %s", where, result.Text())
	}
	return err
}

// side returns how the user's calls are decided with a folder in its layer. It has no policy if that does not compile.
func (c *packChange) side(folder compiler.Sources) diff.Side {
	layers := c.layers.Sibling()
	compile := func(sources compiler.Sources) *policy.Policy {
		if analysis := layers.Examine(sources); !analysis.Diagnostics.Failed() {
			return analysis.Policy
		}
		return nil
	}
	switch folder.Layer {
	case policy.Managed:
		own := layers.User.Read()
		return diff.Side{Policy: compile(compiler.Sources{Dir: c.Policy, Files: own.Files, Below: &folder}), Projects: layers.PolicyAt}
	case policy.Project:
		project := compile(folder)
		if project == nil {
			return diff.Side{}
		}
		project.Project = folder.Dir
		return diff.Side{Policy: compile(*folder.Below), Projects: func(where engine.Whereabouts) *policy.Policy {
			if root, _ := load.RepositoryOf(cmp.Or(where.Root, where.Cwd)); load.SameFolder(root, filepath.Dir(folder.Dir)) {
				return project
			}
			return layers.PolicyAt(where)
		}}
	default:
		return diff.Side{Policy: compile(folder), Projects: layers.PolicyAt}
	}
}

func confirm(verb string, given bool) error {
	if given {
		return nil
	} else if !term.IsTerminal(int(os.Stdin.Fd())) {
		return errors.New("nothing was changed, since there is no terminal to ask at; add --yes")
	}
	fmt.Fprintf(os.Stderr, "%s? [y/N] ", verb)
	answer, _ := bufio.NewReader(os.Stdin).ReadString('\n') // no answer is a no
	if !slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer))) {
		return errors.New("nothing was changed")
	}
	return nil
}

func (c *packChange) save(done string) error {
	// A fetch or a question may have taken minutes.
	if now := (&load.Folder{Dir: c.before.Dir, Layer: c.before.Layer}).Read(); !compiler.SameFiles(now.Files, c.before.Files) {
		return fmt.Errorf("%s was edited meanwhile, so nothing was changed; try again", c.before.Dir)
	}
	if err := pack.Save(c.after, c.packs); err != nil {
		return err
	}
	for _, p := range c.packs {
		fmt.Println(safetext.Line(fmt.Sprintf("%s %s (%v): %s", done, p.Name, p.Pin, filepath.Join(c.after.Dir, compiler.PacksFolder, p.Name))))
		if names := p.Settings(); names != nil {
			fmt.Println(safetext.Line("  To fill in: " + strings.Join(names, ", ") + "; see bdsl rules NAME."))
		}
	}
	if c.after.Layer == policy.Project {
		fmt.Println("Until you run bdsl trust, this project's folder only adds asks and blocks, and remembers nothing of a session.")
	}
	return nil
}
