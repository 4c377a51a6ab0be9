package engine

import (
	"bytes"
	"encoding/gob"
	"maps"
	"slices"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/internal/wire/wirejson"
	"github.com/bdsl-lang/bdsl/runtime/session"
)

const (
	// A checkpoint of any other version is passed over. Change it with the fields of [memory] or of [session.State].
	checkpointVersion = 1

	// A checkpoint is made after so many events, and holds so many of the latest verdicts.
	checkpointEvents   = 512
	checkpointVerdicts = 32
)

func (c *conversation) checkpointDue() bool { return c.sinceCheckpoint >= checkpointEvents }

// checkpointIfDue has one made in the background. That is done from the records and not from the session in memory,
// which holds what may not be stored.
func (s *sessions) checkpointIfDue(c *conversation) {
	if s.journal == nil || !c.checkpointDue() || !s.checkpointing.TryLock() {
		return
	}
	c.sinceCheckpoint = 0
	go func(stored *conversation) {
		defer s.checkpointing.Unlock()
		defer func() { _ = recover() }() // whatever is wrong will be met, and reported, when the session is resumed
		_ = stored.resume(s.journal, 0)
	}(&conversation{id: c.id})
}

// A snapshot is a [memory] with nothing hidden from gob.
type snapshot struct {
	Version      int
	State, Ended *session.Snapshot
	Verdicts     []byte // storedVerdicts as JSON, since inputs may be any JSON

	Retired, Seen, Allowed, Refused, Told flags

	Decisions, Era  int
	Begun, Finished bool
}

type storedVerdicts struct {
	Decided, Routes []storedVerdict // those that are pending come first, in order
	Replaced        []storedVerdict
	Accrued         []Evidence
}

// flags are the keys of a map whose values are true, and the others.
type flags struct{ True, False session.Hashes }

func flagsOf(m map[uint64]bool) (f flags) {
	for key, value := range m {
		if value {
			f.True = append(f.True, key)
		} else {
			f.False = append(f.False, key)
		}
	}
	return f
}

func (f flags) restore() map[uint64]bool {
	m := make(map[uint64]bool, len(f.True)+len(f.False))
	for i, key := range slices.Concat(f.True, f.False) {
		m[key] = i < len(f.True)
	}
	return m
}

// A storedVerdict is a [decided].
type storedVerdict struct {
	ID, Decision, Project                  string
	Era, Nth, Size                         int
	Fingerprint, Identity, ManagedIdentity uint64

	Shadow, Held, Saves, Returned, Excused, LetRun bool `json:",omitzero"`
	Secondhand                                     bool `json:",omitzero"` // which an event does not take from JSON
	Superseded                                     bool `json:",omitzero"` // it is pending, but its id has been used again

	Event    *wire.Event       `json:",omitzero"`
	Reply    wire.Reply        `json:",omitzero"`
	Chosen   []string          `json:",omitzero"`
	Foreseen *masking          `json:",omitzero"`
	Subjects map[string]string `json:",omitzero"`
	Shapes   *shapes           `json:",omitzero"`
	Judged   *judgements       `json:",omitzero"`
	Taught   []Evidence        `json:",omitzero"`
}

func (d *decided) stored() storedVerdict {
	return storedVerdict{
		ID: d.id, Decision: d.decision, Project: d.project, Era: d.era, Nth: d.nth, Size: d.size,
		Fingerprint: d.fingerprint, Identity: d.identity, ManagedIdentity: d.managedIdentity,
		Shadow: d.shadow, Held: d.held, Saves: d.saves, Returned: d.returned, Excused: d.excused, LetRun: d.letRun,
		Secondhand: d.event != nil && bool(d.event.Secondhand), Event: d.event, Reply: d.reply,
		Chosen: d.chosen, Foreseen: d.foreseen, Subjects: d.subjects, Shapes: d.shapes, Judged: d.judged, Taught: d.taught,
	}
}

func (v *storedVerdict) restore() *decided {
	if v.Event != nil {
		v.Event.Secondhand = wire.Sealed(v.Secondhand)
	}
	return &decided{
		verdict: verdict{v.ID, v.Era, v.Fingerprint}, decision: v.Decision, project: v.Project, nth: v.Nth, size: v.Size,
		identity: v.Identity, managedIdentity: v.ManagedIdentity,
		shadow: v.Shadow, held: v.Held, saves: v.Saves, returned: v.Returned, excused: v.Excused, letRun: v.LetRun,
		event: v.Event, reply: v.Reply,
		chosen: v.Chosen, foreseen: v.Foreseen, subjects: v.Subjects, shapes: v.Shapes, judged: v.Judged, taught: v.Taught,
	}
}

// save returns a checkpoint's data.
func (c *conversation) save() ([]byte, error) {
	c.retire(checkpointVerdicts)
	c.sinceCheckpoint = 0
	x := storedVerdicts{Accrued: c.accrued}
	for _, d := range c.pending {
		v := d.stored()
		v.Superseded = c.decided[d.id] != d
		x.Decided = append(x.Decided, v)
	}
	for d := range maps.Values(c.decided) {
		if d.event == nil {
			x.Decided = append(x.Decided, d.stored())
		}
	}
	for d := range maps.Values(c.routes) {
		x.Routes = append(x.Routes, d.stored())
	}
	for v, taught := range c.replaced {
		x.Replaced = append(x.Replaced, (&decided{verdict: v, taught: taught}).stored())
	}
	text, err := wirejson.Marshal(&x)
	if err != nil {
		return nil, err
	}
	var data bytes.Buffer
	err = gob.NewEncoder(&data).Encode(snapshot{
		Version: checkpointVersion, State: c.Snapshot(), Ended: c.ended.Snapshot(), Verdicts: text,
		Retired: flagsOf(c.retired), Seen: flagsOf(c.seen), Allowed: flagsOf(c.allowed), Refused: flagsOf(c.refused), Told: flagsOf(c.told),
		Decisions: c.verdicts, Era: c.era, Begun: c.begun, Finished: c.finished,
	})
	return data.Bytes(), err
}

// load reports whether data was a checkpoint's. If not, it changes nothing.
func (c *conversation) load(data []byte) bool {
	var x snapshot
	var verdicts storedVerdicts
	if data == nil || gob.NewDecoder(bytes.NewReader(data)).Decode(&x) != nil || x.Version != checkpointVersion || wirejson.Unmarshal(x.Verdicts, &verdicts) != nil {
		return false
	}
	c.memory = memory{
		State: *x.State.Restore(), ended: x.Ended.Restore(), accrued: verdicts.Accrued,
		retired: x.Retired.restore(), seen: x.Seen.restore(), allowed: x.Allowed.restore(), refused: x.Refused.restore(), told: x.Told.restore(),
		verdicts: x.Decisions, era: x.Era, begun: x.Begun, finished: x.Finished,
	}
	for _, v := range verdicts.Decided {
		d := v.restore()
		if !v.Superseded {
			put(&c.decided, d.id, d)
		}
		if d.event != nil {
			c.pending, c.held = append(c.pending, d), c.held+d.size
		}
	}
	for _, v := range verdicts.Routes {
		put(&c.routes, v.ID, v.restore())
	}
	for _, v := range verdicts.Replaced {
		put(&c.replaced, v.restore().verdict, v.Taught)
	}
	return true
}
