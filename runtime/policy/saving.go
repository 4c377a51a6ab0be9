package policy

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
	"github.com/bdsl-lang/bdsl/stdlib/secrets"
	"github.com/bdsl-lang/bdsl/stdlib/shell"
)

// Saving is what a policy allows of saving files before a call.
type Saving struct {
	Files, MB, Seconds *runtime.Node // for one call
	TotalMB, Days      *runtime.Node
	Obstacle           *runtime.Node // why nothing can be saved here, or ""
	Also               *runtime.Node // paths that are saved if they can be
	Drafts             *runtime.Node // paths that the call writes whole
	Never              *shell.Globs  // files that are secret by their names
}

// SaveLimits are a [Saving] as it stands for one event. They may outlive its frame.
type SaveLimits struct {
	Files    int   // for one call
	Bytes    int64 // for one call, before compression
	Capacity int64 // bytes on disk for all calls
	Wait     time.Duration
	Keep     time.Duration

	// IsSecret is given a file's path, and HoldsSecret its text, from several goroutines. Either may be nil.
	IsSecret, HoldsSecret func(string) bool
}

// Limits returns the limits for a frame's event.
func (s *Saving) Limits(f *runtime.Frame, masker *secrets.Masker) (limits SaveLimits, err error) {
	scaled := func(n *runtime.Node, unit int64) int64 {
		v := f.Eval(n)
		if v.Failed() {
			err = cmp.Or(err, error(v.Fault()))
		}
		number, _ := v.CEL().Value().(float64)
		return int64(min(number*float64(unit), 1<<62))
	}
	home := cellib.ScopeOf(f).Call.Home
	limits = SaveLimits{
		Files: int(scaled(s.Files, 1)), Bytes: scaled(s.MB, 1e6), Capacity: scaled(s.TotalMB, 1e6),
		Wait: time.Duration(scaled(s.Seconds, int64(time.Second))), Keep: time.Duration(scaled(s.Days, int64(24*time.Hour))),
		IsSecret:    func(path string) bool { return s.Never.Match(path) || s.Never.Match(shell.Abbreviate(path, home)) },
		HoldsSecret: masker.Holds,
	}
	return limits, err
}

// Paths returns those to save: the ones of the rules that hold, overridden or not, and [Saving.Also].
func (s *Saving) Paths(f *runtime.Frame, trace Trace) (paths []string, err error) {
	add := func(list *runtime.Node) {
		v := f.Eval(list)
		if v.Failed() {
			err = cmp.Or(err, error(v.Fault()))
		} else if named, ok := cellib.StringsOf(v.CEL()); ok {
			paths = append(paths, named...)
		} else {
			err = cmp.Or(err, errors.New("what is to be saved is not a list of paths"))
		}
	}
	for _, m := range trace.Matches {
		if m.UnlessSaved != nil && m.Fault == nil {
			add(m.UnlessSaved)
		}
	}
	add(s.Also)
	slices.Sort(paths)
	return slices.Compact(paths), err
}

// A SecretError is the path of a file that is not saved because it holds a secret.
type SecretError string

func (e SecretError) Error() string {
	return string(e) + " holds a secret, and secrets are never stored"
}

// An UnresolvedError is a path that is not saved because it is not absolute.
type UnresolvedError string

func (e UnresolvedError) Error() string { return "it is not known where " + string(e) + " is" }
