package load

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// ProjectFolder is the name of a project's policy folder, at the root of its repository.
const ProjectFolder = ".bdsl"

// Projects are not watched, since there may be thousands. An event looks at the disk instead, unless another has
// just done so: an agent's calls are far enough apart for each to see every save, and a burst shares one look.
const (
	freshFor  = 10 * time.Millisecond
	maxPlaces = 4096
)

// Anyone may have written an untrusted folder, so compiling it has limits.
const (
	patience     = 3 * time.Second  // after which events do without it, and it carries on apart
	compileLimit = 15 * time.Second // after which it does not load
)

// A Project is a project's folder as it is in force. Nothing changes it.
type Project struct {
	Status
	Trusted bool `json:"trusted"`

	policy *policy.Policy
	digest string
}

// Notice returns what the user must hear of the folder, or "", and a word for this version of it.
func (p *Project) Notice() (text, version string) {
	if ignored := p.warning(compiler.Untrusted); ignored != "" && p.Error == "" {
		return "in " + p.Dir + ", " + ignored, p.digest
	}
	return p.notice("the project's policy", "run bdsl check "+p.Dir), p.digest
}

type projects struct {
	mu     sync.Mutex
	places map[string]place
	byDir  map[string]*project
}

type project struct {
	used   time.Time // belongs to [projects]
	loaded atomic.Pointer[Project]

	mu      sync.Mutex
	folder  Folder
	seen    time.Time
	base    *layered
	reading Reading
	trusted bool
	pending <-chan *Project // a compilation that has outlasted our patience
	interim *layered        // what its stand-in is laid over
}

// PolicyAt implements [engine.Projects].
func (s *Stack) PolicyAt(where engine.Whereabouts) *policy.Policy {
	if p := s.ProjectAt(where); p != nil {
		return p.policy
	}
	return nil
}

// ProjectAt returns the project of an event, or nil if it has no folder. The host's own root comes first,
// and a session that has left all repositories keeps the project in which it began.
func (s *Stack) ProjectAt(where engine.Whereabouts) *Project {
	now := time.Now()
	found := s.placeOf(where.Root, now)
	if found.folder == "" {
		found = s.placeOf(where.Cwd, now)
	}
	if found.folder == "" && !found.inRepository && where.Began != where.Cwd {
		found = s.placeOf(where.Began, now)
	}
	if found.folder == "" || s.base.Load() == nil {
		return nil
	}
	return s.refresh(s.projects.get(found.folder, now))
}

// get returns a folder's entry. A new one may take the place of the one that was least recently used.
func (ps *projects) get(dir string, now time.Time) *project {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	p := ps.byDir[dir]
	if p == nil {
		if len(ps.byDir) >= engine.MaxProjects {
			oldest := slices.MinFunc(slices.Collect(maps.Values(ps.byDir)), func(a, b *project) int { return a.used.Compare(b.used) })
			delete(ps.byDir, oldest.folder.Dir)
		} else if ps.byDir == nil {
			ps.byDir = map[string]*project{}
		}
		p = &project{folder: Folder{Dir: dir, Layer: policy.Project, Untrusted: true}}
		ps.byDir[dir] = p
	}
	p.used = now
	return p
}

// refresh compiles a project if its files, its trust or the layers below it have changed.
func (s *Stack) refresh(p *project) *Project {
	p.mu.Lock()
	defer p.mu.Unlock()
	base := s.base.Load()
	if p.pending != nil {
		select {
		case loaded := <-p.pending:
			p.pending = nil
			s.publish(p, loaded)
		default:
			return s.meanwhile(p, base)
		}
	}
	if p.base == base && time.Since(p.seen) < freshFor {
		return p.loaded.Load()
	}
	seen, reading := time.Now(), p.folder.Read()
	trusted := reading.Err == nil && s.trusted.Has(p.folder.Dir, reading.Files)
	if p.seen = seen; p.base != base || p.trusted != trusted || !reading.Same(p.reading) {
		p.base, p.reading, p.trusted = base, reading, trusted
		done := make(chan *Project, 1)
		go func() { done <- s.loadProject(&p.folder, reading, trusted, base) }()
		var impatient <-chan time.Time
		if !trusted {
			impatient = s.after(patience)
		}
		select {
		case loaded := <-done:
			s.publish(p, loaded)
		case <-impatient:
			p.pending, p.interim = done, nil
			return s.meanwhile(p, base)
		}
	}
	return p.loaded.Load()
}

// meanwhile returns what stands for a project that is still being compiled: an ask for every call that does more than read.
func (s *Stack) meanwhile(p *project, base *layered) *Project {
	if p.interim != base {
		p.interim = base
		s.publish(p, s.unloadedProject(&p.folder, Reading{}, base, Status{Serving: FromShipped, Error: "it is still being compiled"}))
	}
	return p.loaded.Load()
}

func (s *Stack) publish(p *project, loaded *Project) {
	loaded.Dir, loaded.Policy, loaded.digest = p.folder.Dir, loaded.policy.Hash, digest(p.reading.Files)
	loaded.policy.Project = p.folder.Dir
	if p.loaded.Store(loaded); s.Compiled != nil {
		s.Compiled(loaded)
	}
}

func (s *Stack) loadProject(folder *Folder, reading Reading, trusted bool, base *layered) *Project {
	if trusted {
		// It loaded when it was trusted, so it is its own last good version.
		loaded := s.load(&Folder{Dir: folder.Dir, Layer: policy.Project, LastGood: reading.Files}, reading, &base.sources)
		if loaded.policy != nil {
			folder.LastGood = reading.Files
			loaded.policy.Unloaded = base.policy.Unloaded
			return &Project{Status: loaded.status, Trusted: true, policy: loaded.policy}
		}
		return s.unloadedProject(folder, reading, base, loaded.status)
	}
	loaded := s.load(folder, reading, &base.sources)
	if loaded.policy == nil {
		return s.unloadedProject(folder, reading, base, loaded.status)
	}
	return &Project{Status: loaded.status, policy: loaded.policy}
}

func (s *Stack) unloadedProject(folder *Folder, reading Reading, base *layered, status Status) *Project {
	sources := compiler.Sources{Dir: folder.Dir, Files: reading.Files, Below: &base.sources}
	options := compiler.Options{Base: base.policy}
	return &Project{Status: status, policy: s.salvage(sources, options, errors.New("it does not load: "+status.Error))}
}

// Projects returns those that are kept ready, as each was when it was last used.
func (s *Stack) Projects() (list []*Project) {
	s.projects.mu.Lock()
	defer s.projects.mu.Unlock()
	for _, p := range s.projects.byDir {
		if loaded := p.loaded.Load(); loaded != nil {
			list = append(list, loaded)
		}
	}
	slices.SortFunc(list, func(a, b *Project) int { return cmp.Compare(a.Dir, b.Dir) })
	return list
}
