// Package load decides which policy governs, whatever state its folders are in. The daemon and
// whatever stands in for it go through the one [Stack.Load], so an outage cannot change the answer.
// Commands that examine a folder as it is use [Stack.Examine], which builds in the same way and has no fallback.
package load

import (
	"errors"
	"sync/atomic"
	"time"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/internal/dirs"
	"github.com/bdsl-lang/bdsl/lang"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// A Stack is one user's layers over time. Its projects may be asked for at any time; all else needs turns to be taken.
type Stack struct {
	Managed, User Folder
	// Compiled, if set, is shown each project that has just been compiled.
	Compiled func(*Project)

	trusted  Trusted
	spare    *atomic.Pointer[compiler.Cache]
	base     atomic.Pointer[layered] // what projects are laid over
	managed  *layered                // as last loaded, from the reading below
	reading  Reading
	projects projects
	after    func(time.Duration) <-chan time.Time
}

// layered is a policy, and what it was made from.
type layered struct {
	policy  *policy.Policy
	sources compiler.Sources
	status  Status
}

// New returns the layers around a user's folder. The state folder says which projects are trusted.
func New(policyDir, stateDir string) *Stack {
	return &Stack{
		Managed: Folder{Dir: dirs.Managed(), Layer: policy.Managed},
		User:    Folder{Dir: policyDir},
		trusted: Trusted{stateDir},
		spare:   new(atomic.Pointer[compiler.Cache]),
		after:   time.After,
	}
}

// Sibling returns a new stack of the same folders, for trying a change to one. Each compiles the quicker for the other's work.
func (s *Stack) Sibling() *Stack {
	sibling := New(s.User.Dir, "")
	sibling.Managed.Dir, sibling.trusted, sibling.spare = s.Managed.Dir, s.trusted, s.spare
	return sibling
}

// A Memory holds each folder's last good files across restarts.
type Memory interface {
	LastGood(dir string) (Files, error)
	SetLastGood(dir string, files Files) error
}

// Recall gives the folders their last good files.
func (s *Stack) Recall(m Memory) (err error) {
	if s.Managed.LastGood, err = m.LastGood(s.Managed.Dir); err == nil {
		s.User.LastGood, err = m.LastGood(s.User.Dir)
	}
	return err
}

// Keep stores the folders' last good files.
func (s *Stack) Keep(m Memory) error {
	return errors.Join(m.SetLastGood(s.Managed.Dir, s.Managed.LastGood), m.SetLastGood(s.User.Dir, s.User.LastGood))
}

// LoadNow reads the folders, and loads them.
func (s *Stack) LoadNow() (*policy.Policy, Status) { return s.Load(s.Managed.Read(), s.User.Read()) }

// Load returns the policy to go by. Each folder gives what it holds if that compiles and passes its tests,
// else its last good files, else an ask for every call that does more than read.
func (s *Stack) Load(managed, user Reading) (*policy.Policy, Status) {
	if s.managed == nil || !managed.Same(s.reading) {
		s.managed, s.reading = s.loadManaged(managed), managed
	}
	var below *compiler.Sources
	if len(s.managed.sources.Files) > 0 {
		below = &s.managed.sources
	}
	loaded := s.load(&s.User, user, below)
	if loaded.policy == nil {
		loaded.sources = compiler.Sources{Below: below}
		loaded.policy, _ = compiler.Compile(loaded.sources, compiler.Options{})
		loaded.policy.Unloaded = errors.New("your policy does not load: " + loaded.status.Error)
	}
	if s.managed.status.Serving == FromShipped {
		loaded.policy.Managed = s.managed.policy.Managed
		loaded.policy.Hash = digest(Files{loaded.policy.Hash: []byte(s.managed.policy.Hash + s.managed.status.Error)})[:len(loaded.policy.Hash)]
	}
	if s.managed.status.Serving != "" {
		loaded.status.Managed = &s.managed.status
	}
	loaded.status.Policy = loaded.policy.Hash
	if old := s.base.Load(); old != nil && old.policy.Hash == loaded.policy.Hash && old.policy.Unloaded == nil && loaded.policy.Unloaded == nil {
		loaded.status.Loaded = old.status.Loaded
		return old.policy, loaded.status // and no project needs compiling again
	}
	s.base.Store(loaded)
	return loaded.policy, loaded.status
}

func (s *Stack) loadManaged(reading Reading) *layered {
	if len(reading.Files) == 0 && reading.Err == nil {
		s.Managed.LastGood = nil // only an administrator can have removed it
		return &layered{}
	}
	loaded := s.load(&s.Managed, reading, nil)
	if loaded.policy == nil {
		// Its sound rules still hold, and the ask is a managed one, which no setting lifts.
		loaded.policy = s.salvage(compiler.Sources{Dir: s.Managed.Dir, Files: reading.Files}, compiler.Options{},
			errors.New("the managed policy does not load: "+loaded.status.Error))
		loaded.policy.Managed = loaded.policy.Untrusted
	}
	loaded.status.Policy, loaded.status.Dir = loaded.policy.Hash, s.Managed.Dir
	return loaded
}

// salvage returns a policy whose untrusted bound is those of a folder's ask and block rules that are sound.
// The bound also asks about every call that does more than read.
func (s *Stack) salvage(sources compiler.Sources, options compiler.Options, why error) *policy.Policy {
	sources.Layer, sources.Untrusted = policy.Project, true
	analysis := s.analyze(sources, options)
	if analysis.Policy == nil {
		sources.Files = nil
		analysis = compiler.Analyze(sources, options)
	}
	analysis.Policy.Untrusted.Unloaded = why
	return analysis.Policy
}

// analyze is the one place where folders are compiled. The policy is nil after a fault in the compiler.
func (s *Stack) analyze(sources compiler.Sources, options compiler.Options) (analysis *compiler.Analysis) {
	defer func() {
		if fault := recover(); fault != nil {
			analysis = &compiler.Analysis{Diagnostics: lang.Diagnostics{lang.Errorf(lang.Span{}, "internal", "a fault in bdsl's compiler: %v", fault)}}
		}
	}()
	// Whoever finds the cache taken does without, so that one slow folder holds up no other.
	if options.Cache = s.spare.Swap(nil); options.Cache == nil {
		options.Cache = &compiler.Cache{}
	}
	if sources.Layer == policy.Project && sources.Untrusted {
		options.Deadline = time.Now().Add(compileLimit)
	}
	analysis = compiler.Analyze(sources, options)
	s.spare.Store(options.Cache)
	return analysis
}
