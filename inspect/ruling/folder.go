package ruling

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/inspect/diff"
	"github.com/bdsl-lang/bdsl/internal/atomicfile"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/store/local"
)

// A folder is the user's, as it is or as it would be.
type folder struct {
	diff.Side
	sources compiler.Sources
	engine  *engine.Engine
	failing lang.Diagnostics // tests
}

func (j *job) compile(sources compiler.Sources) (f *folder, err error) {
	layers := j.Layers.Sibling()
	analysis := layers.Examine(sources)
	if i := slices.IndexFunc(analysis.Diagnostics, func(d *lang.Diagnostic) bool { return !d.Warning }); i >= 0 {
		return nil, analysis.Diagnostics[i]
	}
	f = &folder{Side: diff.Side{Policy: analysis.Policy, Projects: layers.PolicyAt}, sources: sources, failing: engine.RunTests(analysis.Policy)}
	f.engine, err = local.Inspect(f.Policy, f.Projects, j.Governor, j.Log)
	return f, err
}

func (f *folder) path(file string) string {
	return filepath.Join(f.sources.Dir, filepath.FromSlash(file))
}

var errNoEffect = errors.New("no rule of yours would settle this call")

// verify returns the folder with one more ruling, and without those that it contradicts, if it then does what was asked.
func (j *job) verify(rule string, text []byte) (*folder, error) {
	opposite := map[string]string{Allow: Deny, Deny: Allow}[j.Verb]
	sources := j.before.copy()
	sources.Files[fileOf(rule)] = text
	for _, m := range j.like.Rules {
		if m.Name == rule && m.Exception != nil && j.before.holds(m.Exception.Name, opposite) {
			retire(sources.Files, m.Exception.Name)
		}
	}
	for {
		after, err := j.compile(sources)
		if err != nil {
			return nil, fmt.Errorf("the rule for this call does not compile: %w", err)
		}
		broken, files := after.failing.Beyond(j.before.failing), len(sources.Files)
		for _, test := range broken {
			if other := ruleIn(test.File.Name); after.holds(other, opposite) {
				retire(sources.Files, other)
			}
		}
		if len(sources.Files) == files {
			return after, j.check(after, rule, broken)
		}
	}
}

func (j *job) check(after *folder, rule string, broken lang.Diagnostics) error {
	like, err := j.retry(after)
	now := like.Reply
	if j.stillStopped = j.Verb == Allow && like.Passing; j.stillStopped {
		now = like.Anew
	}
	switch {
	case err != nil:
		return err
	case now.Action != j.action() || now.Rule == "":
		return fmt.Errorf("%w: it would still get %s (%s)", errNoEffect, now.Action, now.Reason)
	case len(broken) == 0:
		return nil
	case ruleIn(broken[0].File.Name) == rule:
		return fmt.Errorf("%w: in a new session its %s", errNoEffect, broken[0].Message)
	}
	return refuse("a test of yours says the opposite; change that first: %v", broken[0])
}

// retire removes a ruling, and its name from the rulings that override it.
func retire(files map[string][]byte, rule string) {
	delete(files, fileOf(rule))
	for name, text := range files {
		if name != fileOf(ruleIn(name)) || !bytes.Contains(text, []byte(rule)) {
			continue
		}
		file, _ := lang.Parse(name, text)
		for _, form := range file.Forms {
			overrides := option(form, "overrides")
			if overrides == nil {
				continue
			}
			var kept []string
			for _, other := range overrides[1].Items {
				if other.Text != rule {
					kept = append(kept, other.Text)
				}
			}
			rest := file.Text[overrides[1].End:]
			if len(kept) == 0 {
				rest = strings.TrimLeft(rest, " \r\n") // or its line would stay, blank
			}
			files[name], _ = lang.Format(name, []byte(file.Text[:overrides[0].Start]+overriding(kept)+rest))
			break
		}
	}
}

// save makes the disk hold f in place of old, and returns the files that it removed.
// Those go last, so that a failure midway leaves no name undefined, and no block lifted that was to stay.
func (f *folder) save(old *folder) (removed []string, err error) {
	// Trying it on the log may have taken a while.
	if now, err := compiler.ReadFolder(old.sources.Dir); err != nil || !compiler.SameFiles(now.Files, old.sources.Files) {
		return nil, refuse("%s was edited meanwhile, so nothing was changed; try again", old.sources.Dir)
	}
	for name, text := range f.sources.Files {
		if !bytes.Equal(text, old.sources.Files[name]) {
			if err := errors.Join(os.MkdirAll(filepath.Dir(f.path(name)), 0o755), atomicfile.Write(f.path(name), text, 0o600)); err != nil {
				return nil, err
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(old.sources.Files)) {
		if _, kept := f.sources.Files[name]; !kept {
			if err := os.Remove(f.path(name)); err != nil {
				return removed, err
			}
			removed = append(removed, f.path(name))
		}
	}
	return removed, nil
}
