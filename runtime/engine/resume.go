package engine

import (
	"maps"

	"github.com/cespare/xxhash/v2"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/internal/wire/wirejson"
)

// A session with a log holds at least this many of its latest verdicts, and reads an older one when an event names it.
const keptVerdicts = 512

// resume rebuilds a session as it was before some record, or with 0 as it is, from a checkpoint and the records after that.
// If the log is a journal and the records were many, it leaves a later checkpoint.
func (c *conversation) resume(log Log, before int64) error {
	at, err := log.Checkpoint(c.id, before)
	if err != nil {
		return err
	}
	if c.log = log; !c.load(at.Data) {
		at = Checkpoint{Expiries: at.Expiries}
	}
	leave := func() {
		if journal, ok := log.(Journal); ok && at.Seq != 0 && c.checkpointDue() {
			if data, err := c.save(); err == nil {
				_ = journal.SetCheckpoint(c.id, Checkpoint{at.Seq, at.Records, data, at.Expiries}) // the records are enough
			}
		}
	}
	for record, err := range log.Session(Part{Session: c.id, After: at.Seq, Before: before}) {
		if err != nil {
			return err
		}
		if record.Seq == 0 { // it is not in the journal yet, and nor are any that follow
			leave()
		}
		if err := c.replay(record); err != nil {
			return err
		}
		at.Seq, at.Records = record.Seq, at.Records+1
	}
	leave()
	return nil
}

// replay does what a record says that its event did.
func (c *conversation) replay(record *Record) error {
	var ch change
	if len(record.Change) > 0 {
		if err := wirejson.Unmarshal(record.Change, &ch); err != nil {
			return err
		}
	}
	for i, taught := range ch.Taught {
		ch.Taught[i].Tally = taught.Classified()
	}
	event, reply := &record.Event, record.Reply
	if event.Type == wire.Call && reply.Action != wire.Proceed {
		reply.Number = record.Seq
	}
	// A new verdict takes nothing from an old one with its id but what that has taught.
	if replaces := event.Type == wire.Call || event.Type == wire.Decide; !replaces || c.retired[xxhash.Sum64String(event.ID)] {
		if err := c.bringBack(event.ID, record.Seq); err != nil {
			return err
		}
	}
	c.apply(event, &reply, &ch)
	return nil
}

// retire lets go of all but the latest verdicts, and those that wait for a result.
func (c *conversation) retire(keep int) {
	maps.DeleteFunc(c.decided, func(id string, d *decided) bool {
		old := d.event == nil && d.nth <= c.verdicts-keep
		if old {
			hash := xxhash.Sum64String(id)
			put(&c.retired, hash, c.retired[hash] || d.taught != nil)
		}
		return old
	})
}

// bringBack reads the verdict with some id from the records before some other, if it has been retired.
func (c *conversation) bringBack(id string, before int64) error {
	if len(c.retired) == 0 || c.log == nil || c.decided[id] != nil {
		return nil
	}
	if _, retired := c.retired[xxhash.Sum64String(id)]; !retired {
		return nil
	}
	var alone conversation
	for record, err := range c.log.Session(Part{Session: c.id, ID: id, Before: before}) {
		if err == nil {
			err = alone.replay(record)
		}
		if err != nil {
			return err
		}
	}
	if d := alone.decided[id]; d != nil {
		d.event, d.nth = nil, c.verdicts
		put(&c.decided, id, d)
	}
	return nil
}
