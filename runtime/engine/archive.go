package engine

import (
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"
)

// An Archive holds each piece of evidence with its date, where an engine holds only sums.
type Archive interface {
	// Dated returns a belief's evidence, in which any of one subject, context and period since 1970 may be summed.
	Dated(belief string, period time.Duration) ([]Evidence, error)
	// Standing returns what has become of some evidence: an import may have replaced it, and what is forgotten is left out.
	Standing(earlier []Evidence) ([]Evidence, error)
}

// A notebook is the archive of an engine that was given none.
type notebook struct {
	mu    sync.Mutex
	byKey map[string]Evidence
}

func (n *notebook) write(taught []Evidence) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, e := range taught {
		put(&n.byKey, e.Key, e)
	}
}

func (n *notebook) all() []Evidence {
	n.mu.Lock()
	defer n.mu.Unlock()
	all := make([]Evidence, 0, len(n.byKey))
	for _, key := range slices.Sorted(maps.Keys(n.byKey)) {
		all = append(all, n.byKey[key])
	}
	return all
}

func (n *notebook) Dated(belief string, _ time.Duration) ([]Evidence, error) {
	return slices.DeleteFunc(n.all(), func(e Evidence) bool { return e.Belief != belief }), nil
}

// Standing takes what it does not hold to be unchanged, since a notebook forgets nothing.
func (n *notebook) Standing(earlier []Evidence) ([]Evidence, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	standing := slices.Clone(earlier)
	for i := range standing {
		if held, ok := n.byKey[standing[i].Key]; ok {
			standing[i] = held
		}
	}
	return standing, nil
}

// Export returns, in order of key, the evidence of an engine that has no archive of its own.
func (e *Engine) Export() []Evidence { return e.notebook.all() }

// Import adds evidence to such an engine, unless it has the same or newer under that key. It returns how much it took.
func (e *Engine) Import(evidence []Evidence) (taken int) {
	var changes []Tally
	e.notebook.mu.Lock()
	for _, next := range evidence {
		next.Tally = next.Classified()
		old, known := e.notebook.byKey[next.Key]
		if known && (next.Time.Before(old.Time) || reflect.DeepEqual(old.Tally, next.Tally)) {
			continue
		} else if known {
			changes = append(changes, old.scaled(-1))
		}
		put(&e.notebook.byKey, next.Key, next)
		changes, taken = append(changes, next.Tally), taken+1
	}
	e.notebook.mu.Unlock()
	e.Learn(changes)
	return taken
}
