// Package fleet pools the evidence of several daemons through PostgreSQL.
//
// Each member owns one row, which holds its counts by context. It shares totals and never
// increments, so a lost reply, a repeated write or an emptied database cannot miscount: the next
// round writes the same totals again. Each member keeps a copy of every row in its own store, and
// decides from that, so the database is never on the path of a decision.
package fleet

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"log/slog"
	"maps"
	"strings"
	"sync/atomic"
	"time"

	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/store"
)

const roundTimeout = 30 * time.Second

// The notes that a member keeps in its store.
const (
	idNote      = "fleet id"
	digestsNote = "fleet digests"
	talliesNote = "fleet tallies " // and a member's id
)

// Settings are a member's own choices.
type Settings struct {
	URL      string
	Name     string        // for people to know the member by
	Cap      float64       // the most that one other member counts for in a context
	Interval time.Duration // between looks at the database
}

// A Local is the daemon that a fleet serves.
type Local struct {
	Store *store.Store
	Log   *slog.Logger
	// Shareable is given the store's tallies, and returns those to project and share.
	Shareable func([]engine.Tally) ([]engine.Tally, error)
	// Project returns a tally as the live policy sees it, with nothing that the policy does not declare.
	// Nothing else is shared, and the cap holds for contexts as projected.
	Project func(engine.Tally) (engine.Tally, bool)
	// SetPooled is given the sum of the other members' evidence, whenever that changes, and what Project refused of it.
	SetPooled func(pooled, unfit []engine.Tally)
}

// A Status is a member's view of its fleet.
type Status struct {
	Member    string    `json:"member"`
	Withdrawn bool      `json:"withdrawn,omitempty"`
	Connected bool      `json:"connected"`
	Error     string    `json:"error,omitempty"`
	Synced    time.Time `json:"synced,omitzero"`
	Members   int       `json:"members"` // that count, this one too
	Others    float64   `json:"others"`  // the weight of the other members' evidence, capped
	Pooled    string    `json:"pooled"`  // a hash of all members' counts: equal once members with one policy agree
}

// The cap and the interval, unless a member chooses others.
const (
	UsualCap      = 10
	UsualInterval = 2 * time.Second
)

// A Fleet is one daemon's membership. Only Run changes it.
type Fleet struct {
	Settings
	local    Local
	database *Database
	id       string

	digests map[string]string // of the copy of each member's row
	own     []byte            // what to share; nil if not yet worked out
	view    Status

	published     atomic.Pointer[Status]
	learned, redo chan struct{}
}

// Join takes up a membership with what the store remembers of the fleet. It does not touch the network.
func Join(settings Settings, local Local) (*Fleet, error) {
	database, err := Open(settings.URL)
	if err != nil {
		return nil, err
	}
	f := &Fleet{Settings: settings, local: local, database: database, learned: make(chan struct{}, 1), redo: make(chan struct{}, 1)}
	id, err := local.Store.Note(idNote)
	if err != nil {
		return nil, err
	}
	f.id = cmp.Or(string(id), strings.ToLower(rand.Text()[:12]))
	f.view.Member = f.id
	if digests, err := local.Store.Note(digestsNote); err != nil {
		return nil, err
	} else if digests != nil {
		_ = json.Unmarshal(digests, &f.digests) // without them every row is fetched again
	}
	err = f.pool()
	f.published.Store(new(f.view))
	return f, err
}

// Status may be called from any goroutine.
func (f *Fleet) Status() Status { return *f.published.Load() }

// Learned tells the fleet that the store has new evidence. It never waits.
func (f *Fleet) Learned() { signal(f.learned) }

// Reloaded tells the fleet that the projection has changed. It never waits.
func (f *Fleet) Reloaded() { signal(f.redo) }

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// Run keeps in step with the database until ctx ends.
func (f *Fleet) Run(ctx context.Context) {
	defer f.database.Close()
	ticker := time.NewTicker(f.Interval)
	defer ticker.Stop()
	for {
		f.round(ctx)
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		case <-f.redo:
			f.own = nil
			if err := f.pool(); err != nil {
				f.local.Log.Error("cannot pool the fleet's evidence", "error", err)
			}
		}
	}
}

func (f *Fleet) round(ctx context.Context) {
	select {
	case <-f.learned:
		f.own = nil
	default:
	}
	limited, cancel := context.WithTimeout(ctx, roundTimeout)
	defer cancel()
	err := f.exchange(limited)
	switch {
	case ctx.Err() != nil:
		return
	case err == nil:
		if !f.view.Connected {
			f.local.Log.Info("in step with the fleet", "member", f.id, "members", f.view.Members)
		}
		f.view.Connected, f.view.Error, f.view.Synced = true, "", time.Now().UTC()
	default:
		if f.view.Error == "" {
			f.local.Log.Warn("out of step with the fleet; deciding from the evidence already here", "error", err)
		}
		f.view.Connected, f.view.Error = false, err.Error()
		f.database.Close()
	}
	f.published.Store(new(f.view))
}

func (f *Fleet) exchange(ctx context.Context) error {
	// The id is made durable first. A member that forgot it would share the same evidence under another.
	if err := f.local.Store.SetNote(idNote, []byte(f.id)); err != nil {
		return err
	}
	members, err := f.database.Members(ctx)
	if err != nil {
		return err
	}
	digests := map[string]string{}
	var self Member
	for _, member := range members {
		if member.ID == f.id {
			self = member
		}
		if !member.Withdrawn {
			digests[member.ID] = member.digest
		}
	}
	if f.view.Withdrawn = self.Withdrawn; !self.Withdrawn {
		if digests[f.id], err = f.share(ctx, self); err != nil {
			return err
		}
	}
	if maps.Equal(digests, f.digests) {
		return nil
	}
	if err := f.copyRows(ctx, digests); err != nil {
		return err
	}
	return f.pool()
}

// share brings this member's row up to date, and returns its digest.
func (f *Fleet) share(ctx context.Context, row Member) (string, error) {
	if f.own == nil {
		tallies, err := f.local.Store.Tallies()
		if err == nil {
			tallies, err = f.local.Shareable(tallies)
		}
		if err != nil {
			return "", err
		}
		shared, _ := project(tallies, f.local.Project)
		if f.own, err = shared.encode(); err != nil {
			return "", err
		}
	}
	wanted := digest(f.own)
	if row.digest == wanted && row.Name == f.Name {
		return wanted, nil
	}
	return wanted, f.database.put(ctx, f.id, f.Name, f.own)
}

// copyRows makes the store's copies those of digests.
func (f *Fleet) copyRows(ctx context.Context, digests map[string]string) error {
	for id := range digests {
		if have, ok := f.digests[id]; ok && have == digests[id] {
			continue
		}
		tallies, copied, err := f.database.get(ctx, id)
		if err == nil {
			err = f.local.Store.SetNote(talliesNote+id, tallies)
		}
		if err != nil {
			return err
		}
		digests[id] = copied // the row may have changed since it was listed
	}
	for id := range f.digests {
		if _, stays := digests[id]; !stays {
			if err := f.local.Store.SetNote(talliesNote+id, nil); err != nil {
				return err
			}
		}
	}
	text, err := json.Marshal(digests)
	if err == nil {
		err = f.local.Store.SetNote(digestsNote, text)
	}
	if err == nil {
		f.digests = digests
	}
	return err
}
