// Package load decides which policy governs, whatever state its folder is in. The daemon and
// whatever stands in for it go through the one [Folder.Load], so an outage cannot change the answer.
package load

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/internal/engine"
	"github.com/bdsl-lang/bdsl/lang"
)

// Where the live policy came from.
const (
	FromFolder   = "folder"
	FromLastGood = "last-good"
	FromShipped  = "shipped"
)

// Files are contents by path within the folder.
type Files = map[string][]byte

// A Status says which policy is live, and how the folder's latest state loaded.
type Status struct {
	Policy      string           `json:"policy"`
	Serving     string           `json:"serving"`
	Loaded      time.Time        `json:"loaded"`
	Error       string           `json:"error,omitempty"`
	Diagnostics lang.Diagnostics `json:"diagnostics,omitempty"`
	Empty       []string         `json:"empty,omitempty"` // files that were saved empty, and keep their text
}

// Notice returns what the user must hear, since some of what they wrote is not in force, or "".
func (s *Status) Notice() string {
	switch s.Serving {
	case FromLastGood:
		return fmt.Sprintf("your policy does not load (%s), so its last good version is in force; run bdsl check", s.Error)
	case FromShipped:
		return fmt.Sprintf("your policy does not load (%s), so every call that does more than read gets an ask; run bdsl check", s.Error)
	}
	for _, d := range s.Diagnostics {
		if d.Code == compiler.NotLoaded {
			return d.Message
		}
	}
	return ""
}

// A Folder is a user's policy folder over time.
type Folder struct {
	Dir      string
	LastGood Files // as it last loaded

	cache compiler.Cache
}

// Read returns the folder's files. It may be missing only if nothing has ever been loaded from it.
func (f *Folder) Read() (Files, error) {
	sources, err := compiler.ReadFolder(f.Dir)
	if err == nil && len(sources.Files) == 0 && f.hasLastGood() {
		if _, err := os.Stat(f.Dir); errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("the folder %s is gone (to do without its rules, leave it empty): %w", f.Dir, fs.ErrNotExist)
		}
	}
	return sources.Files, err
}

func (f *Folder) hasLastGood() bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(f.LastGood)), compiler.IsSource)
}

// Load takes what [Folder.Read] gave, and returns the policy to go by: the folder's if it compiles and passes
// its tests, else its last good one, else the shipped one with an ask for all that does more than read.
func (f *Folder) Load(files Files, unread error) (*compiler.Policy, Status) {
	status := Status{Serving: FromFolder, Loaded: time.Now().UTC()}
	files, status.Empty = f.fillEmpty(files)
	policy, err := (*compiler.Policy)(nil), unread
	if err == nil {
		policy, status.Diagnostics, err = f.build(files, true)
	}
	if err == nil {
		f.LastGood, status.Policy = files, policy.Hash
		return policy, status
	}
	status.Serving, status.Error = FromLastGood, err.Error()
	if f.hasLastGood() {
		policy, _, _ = f.build(f.LastGood, false) // its tests passed once, and it is the best that there is
	}
	if policy == nil {
		policy, _ = compiler.Compile(compiler.Sources{}, compiler.Options{})
		status.Serving, policy.Unloaded = FromShipped, fmt.Errorf("your policy does not load: %w", err)
	}
	status.Policy = policy.Hash
	return policy, status
}

// fillEmpty gives a file that is empty its last good text, since editors pass through that state.
func (f *Folder) fillEmpty(found Files) (files Files, filled []string) {
	files = Files{}
	for name, text := range found {
		if len(bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\ufeff")))) > 0 {
			files[name] = text
		} else if kept, ok := f.LastGood[name]; ok {
			files[name], filled = kept, append(filled, name)
		}
	}
	slices.Sort(filled)
	return files, filled
}

// build returns a policy, or else the first error among the diagnostics.
func (f *Folder) build(files Files, tested bool) (policy *compiler.Policy, found lang.Diagnostics, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			policy, err = nil, fmt.Errorf("a fault in bdsl's compiler: %v", fault)
		}
	}()
	policy, found = compiler.Compile(compiler.Sources{Dir: f.Dir, Files: files}, compiler.Options{Cache: &f.cache})
	if policy != nil && tested {
		found = append(found, engine.RunTests(policy)...)
	}
	if first := slices.IndexFunc(found, func(d *lang.Diagnostic) bool { return !d.Warning }); first >= 0 {
		return nil, found, found[first]
	}
	return policy, found, nil
}
