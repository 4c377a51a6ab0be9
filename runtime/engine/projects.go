package engine

import (
	"cmp"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/policy"
	"github.com/bdsl-lang/bdsl/runtime/session"
)

// MaxProjects is how many projects' policies are kept ready.
const MaxProjects = 64

// Whereabouts are the folders that say which project an event belongs to. Any may be "".
type Whereabouts struct {
	Root  string // the project's, as the host names it
	Cwd   string
	Began string // where the session did
}

// Projects gives the policy of a project that has a folder of its own, and otherwise nil.
type Projects func(Whereabouts) *policy.Policy

// beliefsAt returns the policy of an event's project, fitted to the evidence that all projects share, or nil.
func (e *Engine) beliefsAt(event *wire.Event, past *session.State) *beliefs {
	if e.options.Projects == nil {
		return nil
	}
	p := e.options.Projects(Whereabouts{Root: event.Root, Cwd: cmp.Or(event.Cwd, past.Cwd), Began: past.Root})
	if p == nil {
		return nil
	}
	return cmp.Or(e.rehearsed, e).fitProject(p)
}

func (e *Engine) fitProject(p *policy.Policy) *beliefs {
	e.learning.Lock()
	defer e.learning.Unlock()
	kept := e.projects[p.Project]
	if kept != nil && kept.policy == p {
		return kept
	}
	for dir := range e.projects {
		if kept == nil && len(e.projects) >= MaxProjects {
			delete(e.projects, dir)
		}
	}
	if live := e.live.Load(); p.Graph == live.policy.Graph {
		kept = withBounds(p)
		kept.models, kept.borrowed = live.models, true
	} else {
		kept = newBeliefs(p, e.known)
	}
	put(&e.projects, p.Project, kept)
	return kept
}

// enterProject has the rest of the turn go by the policy of the event's project.
func (t *turn) enterProject() {
	if fitted := t.beliefsAt(t.event, t.scope.Session); fitted != nil {
		t.frame.Release()
		t.deadline = t.newDeadline(t.deadline.Context(), t.event) // compiling it may have taken a while
		t.bind(fitted)
	}
}
