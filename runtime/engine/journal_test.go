package engine

import (
	"encoding/json"
	"errors"
	"iter"
	"strings"
	"sync"
)

// A memoryJournal keeps records as a store would: as bytes.
type memoryJournal struct {
	mu          sync.Mutex
	records     []Record
	checkpoints map[string][]Checkpoint
	stored      strings.Builder
	read        int // records
	broken      error
}

func (j *memoryJournal) Append(r *Record) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.broken != nil {
		return j.broken
	}
	r.Seq = int64(len(j.records) + 1)
	text, err := json.Marshal(r)
	kept := Record{Change: r.Change}
	err = errors.Join(err, json.Unmarshal(text, &kept))
	j.records = append(j.records, kept)
	j.stored.WriteString(string(text) + string(r.Change))
	return err
}

func (j *memoryJournal) Session(part Part) iter.Seq2[*Record, error] {
	j.mu.Lock()
	defer j.mu.Unlock()
	var picked []Record
	for _, r := range j.records[part.After:] {
		if r.Event.Session == part.Session && (part.Before == 0 || r.Seq < part.Before) && part.Has(r.Event.Type, r.Event.ID == part.ID) {
			picked = append(picked, r)
		}
	}
	j.read += len(picked)
	return func(yield func(*Record, error) bool) {
		for i := 0; i < len(picked) && yield(&picked[i], nil); {
			i++
		}
	}
}

func (j *memoryJournal) Checkpoint(session string, before int64) (latest Checkpoint, _ error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, c := range j.checkpoints[session] {
		if c.Seq > latest.Seq && (before == 0 || c.Seq < before) {
			latest = c
		}
	}
	return latest, nil
}

func (j *memoryJournal) SetCheckpoint(session string, c Checkpoint) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	put(&j.checkpoints, session, append(j.checkpoints[session], c))
	j.stored.Write(c.Data)
	return nil
}
