package load

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// Files are contents by path within a folder.
type Files = map[string][]byte

// A Folder is one layer's folder over time.
type Folder struct {
	Dir       string
	Layer     policy.Layer
	Untrusted bool  // it can only add asks and blocks
	LastGood  Files // as it last loaded
}

// Read returns the folder's files. A user's may be missing only if nothing has ever been loaded from it.
func (f *Folder) Read() Reading {
	read := compiler.ReadFolder
	if f.Layer == policy.Project {
		read = compiler.ReadProject
	}
	sources, err := read(f.Dir)
	if err == nil && len(sources.Files) == 0 && f.Layer == policy.User && f.hasLastGood() {
		if _, err := os.Stat(f.Dir); errors.Is(err, fs.ErrNotExist) {
			return Reading{Err: fmt.Errorf("the folder %s is gone (to do without its rules, leave it empty): %w", f.Dir, fs.ErrNotExist)}
		}
	}
	return Reading{sources.Files, err}
}

func (f *Folder) hasLastGood() bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(f.LastGood)), compiler.IsSource)
}

// load lays a reading of a folder over others, or else its last good files. If neither loads, the policy is nil.
func (s *Stack) load(f *Folder, reading Reading, below *compiler.Sources) *layered {
	status := Status{Serving: FromFolder, Loaded: time.Now().UTC()}
	build := func(files Files, lenient bool) (*layered, lang.Diagnostics) {
		sources := compiler.Sources{Dir: f.Dir, Files: files, Layer: f.Layer, Untrusted: f.Untrusted, Lenient: lenient, Below: below}
		var options compiler.Options
		if f.Layer == policy.Project {
			options.Base = s.base.Load().policy
		}
		analysis := s.analyze(sources, options)
		if analysis.Diagnostics.Failed() {
			return nil, analysis.Diagnostics
		}
		return &layered{policy: analysis.Policy, sources: sources}, analysis.Diagnostics
	}
	// It is the best that there is, so neither its tests nor a name that a layer below has since taken may count against it.
	var lastGood *layered
	fallback := func() *layered {
		if lastGood == nil && f.hasLastGood() {
			lastGood, _ = build(f.LastGood, true)
		}
		return lastGood
	}

	var files Files
	var loaded *layered
	files, status.Empty = f.fillEmpty(reading.Files)
	err := reading.Err
	if err == nil {
		if loaded, status.Diagnostics = build(files, false); loaded != nil {
			status.test(loaded.policy, fallback, f.Layer == policy.User && f.LastGood == nil)
		}
		err = firstError(status.Diagnostics)
	}
	switch {
	case err == nil:
		f.LastGood = files
	case fallback() != nil:
		loaded, status.Serving, status.Error = lastGood, FromLastGood, err.Error()
	default:
		loaded, status.Serving, status.Error = &layered{}, FromShipped, err.Error()
	}
	loaded.status = status
	return loaded
}

// test runs a policy's tests. One that fails just so with the last good files too was not broken by an edit
// to them, and falling back would not mend it: that is only a warning. So is any failure in a folder that is met for the
// first time, since it may have passed under another release, and refusing it would switch off all of its rules.
func (s *Status) test(p *policy.Policy, lastGood func() *layered, firstMet bool) {
	failures := engine.RunTests(p)
	var before lang.Diagnostics
	if failures != nil && lastGood() != nil {
		before = engine.RunTests(lastGood().policy)
	}
	for _, failure := range failures {
		if firstMet || slices.ContainsFunc(before, func(old *lang.Diagnostic) bool {
			return old.Message == failure.Message && old.Source() == failure.Source()
		}) {
			s.FailingTests, failure.Warning = append(s.FailingTests, failure.Error()), true
		}
	}
	s.Diagnostics = append(s.Diagnostics, failures...)
}

// fillEmpty gives a file that is empty its last good text, since editors pass through that state.
func (f *Folder) fillEmpty(found Files) (files Files, filled []string) {
	files = Files{}
	for name, text := range found {
		if !compiler.IsBlank(text) {
			files[name] = text
		} else if kept := f.LastGood[name]; !compiler.IsBlank(kept) {
			files[name], filled = kept, append(filled, name)
		} else if name == compiler.LockFile {
			files[name] = text // without it, the packs would pass for the folder's own files
		}
	}
	slices.Sort(filled)
	return files, filled
}

func firstError(found lang.Diagnostics) error {
	if i := slices.IndexFunc(found, func(d *lang.Diagnostic) bool { return !d.Warning }); i >= 0 {
		return found[i]
	}
	return nil
}

// A Reading is what a folder held at one moment.
type Reading struct {
	Files Files
	Err   error // why it could not be read
}

// Same reports whether nothing changed between two readings.
func (r Reading) Same(other Reading) bool {
	return fmt.Sprint(r.Err) == fmt.Sprint(other.Err) && compiler.SameFiles(r.Files, other.Files)
}
