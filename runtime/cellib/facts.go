package cellib

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/bdsl-lang/bdsl/runtime/world"
	"github.com/bdsl-lang/bdsl/stdlib/shell"
)

var (
	errUnresolved = fmt.Errorf("a path that could not be resolved %w", world.ErrUnknown)
	errBlind      = fmt.Errorf("to an untrusted policy, what a file holds %w", world.ErrUnknown)
	errElsewhere  = fmt.Errorf("the folder %w", world.ErrUnknown)
)

func unknown(err error) bool { return errors.Is(err, world.ErrUnknown) }

// A presence is whether an event's folder is on this machine's disk.
type presence uint8

const (
	unchecked presence = iota
	present
	elsewhere
)

func (s *Scope) cwd() string  { return cmp.Or(s.Call.Cwd, s.Session.Cwd) }
func (s *Scope) home() string { return cmp.Or(s.Call.Home, s.Session.Home) }

// SharesDisk reports whether the event comes from this machine, and its folder is on the disk.
func (s *Scope) SharesDisk() bool { return s.reachDisk() == nil }

// reachDisk tells a disk that is another machine's, of which all is unknown, from one that is slow.
func (s *Scope) reachDisk() error {
	_, err := look(s, func(*world.View) (bool, error) { return true, nil })
	return err
}

// look is the provider of facts about the machine. It keeps to the event's deadline, which see may outlive.
func look[T any](s *Scope, see func(*world.View) (T, error)) (none T, _ error) {
	cwd, check := s.cwd(), s.disk == unchecked
	if s.Client == nil || s.disk == elsewhere || !filepath.IsAbs(cwd) {
		return none, world.ErrUnknown
	}
	ctx, done := s.Deadline.Remaining()
	defer done()
	seen, err := world.Look(ctx, &s.observer, func(v *world.View) (T, error) {
		if check {
			if kind, _ := v.Kind(cwd); kind != "folder" {
				return none, errElsewhere
			}
		}
		return see(v)
	})
	if errors.Is(err, errElsewhere) {
		s.disk = elsewhere
	} else if err == nil {
		s.disk = present
	}
	return seen, err
}

// seen returns a fact that is looked at unless it was supplied.
func seen[T any](s *Scope, key world.Key, see func(*world.View) (T, error)) (T, error) {
	return world.Fact(s.Facts, key, func() (T, error) { return look(s, see) })
}

// absolute returns a path as the call would take it, or "" if it has a part that could not be resolved.
func (s *Scope) absolute(name string) string {
	if name = shell.Resolve(name, s.cwd(), s.home()); name == "" || name[0] == '$' || name[0] == '~' {
		return ""
	}
	return name
}

// standsIn reports whether a $ in a path is a variable's, and no part of a file's name.
func standsIn(v *world.View, path string) bool {
	if !strings.Contains(path, "$") {
		return false
	}
	kind, _ := v.Kind(path)
	return kind == ""
}

// fact is a field that is fetched when it is read. CEL's has() and .? tell whether it is known.
// One that could not be fetched counts as known, so that its failure is not passed over.
func fact[O, T any](name, doc string, typ *types.Type, get func(O) (T, error), wrap func(T) ref.Val) Field {
	f := field(name, doc, typ, func(o O) ref.Val {
		value, err := get(o)
		if err != nil {
			return types.NewErr("%v", err)
		}
		return wrap(value)
	})
	f.Known = func(o any) bool {
		_, err := get(o.(O))
		return !unknown(err)
	}
	return f
}
