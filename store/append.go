package store

import (
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
)

const (
	pageSize = 4096

	maxOwed    = 16 << 20 // bytes
	retryAfter = time.Second
)

// Append implements [engine.Journal]. Records that arrive together share one commit.
//
// If the commit fails, the record is held in memory, within a limit, and goes in with the first that
// succeeds. Its evidence is not, nor is an answer or an outcome: the engine has been told that they were not kept.
func (s *Store) Append(r *engine.Record) error {
	if s.writer == nil {
		return errReadOnly
	}
	// A record that cannot be stored must fail here, where it takes no other with it.
	if err := checkEvidence(r.Evidence); err != nil {
		return err
	}
	body, err := encodeBody(r)
	if err != nil {
		return err
	}
	b := s.writer.queue.add(entry{r, string(body), outlineOf(r)})
	if b == nil {
		return errClosed
	}
	<-b.done
	if r.Seq%blockLength == 0 && b.err == nil {
		signal(s.writer.packDue)
	}
	if r.Event.Type == wire.End && b.err == nil {
		closeGap(s.dir(), r.Event.Session)
	}
	return b.err
}

type entry struct {
	record  *engine.Record
	body    string
	outline outline
}

// A batch is the records of one commit.
type batch struct {
	entries []entry
	level   durability
	done    chan struct{}
	err     error
}

// A queue gathers the next batch while the last is being committed.
type queue struct {
	mu     sync.Mutex
	next   *batch
	closed bool
	filled chan struct{}
}

// add returns the batch that e joined, or nil if the queue is closed.
func (q *queue) add(e entry) *batch {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closed {
		return nil
	}
	if q.next == nil {
		q.next = &batch{entries: make([]entry, 0, 8), done: make(chan struct{})}
		q.filled <- struct{}{}
	}
	q.next.entries = append(q.next.entries, e)
	if len(e.record.Evidence) > 0 {
		q.next.level = synced
	}
	return q.next
}

func (q *queue) take() *batch {
	q.mu.Lock()
	defer q.mu.Unlock()
	b := q.next
	q.next = nil
	return b
}

func (q *queue) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	close(q.filled)
}

func (w *writer) commitQueued() {
	for range w.queue.filled {
		runtime.Gosched() // requests that are ready to run join this commit; when there are none, nothing is lost
		b := w.queue.take()
		b.err = w.commit(b)
		close(b.done)
	}
	if w.owed.entries != nil {
		_ = w.commit(&batch{level: synced}) // the last chance
	}
}

// arrears are the records of failed commits, oldest first.
type arrears struct {
	entries []entry
	size    int
	err     error
	retry   time.Time
}

func (w *writer) commit(b *batch) error {
	// Writing much that is owed at every event, only to fail, would slow deciding down.
	err := w.owed.err
	if b.level == synced || w.owed.size < 16*pageSize || time.Now().After(w.owed.retry) {
		err = w.store.write(b.level, func(w *writer) error {
			for _, e := range append(slices.Clip(w.owed.entries), b.entries...) {
				if err := w.insert(e); err != nil {
					return err
				}
			}
			return nil
		})
		w.owed.err, w.owed.retry = err, time.Now().Add(retryAfter)
	} else {
		w.store.health.note(err)
	}
	if err == nil {
		if w.owed.entries != nil {
			settleOwed(w.store.dir(), true)
		}
		w.owed = arrears{}
		return nil
	}
	for _, e := range b.entries {
		e.record.Seq = 0
		w.owed.add(e, w.store.dir())
	}
	return err
}

func (a *arrears) add(e entry, dir string) {
	r := e.record
	if r.Event.Type == wire.Answer || r.Event.Type == wire.Outcome {
		return
	}
	if a.size > maxOwed {
		MarkGap(dir, r.Event.Session)
		return
	}
	markOwed(dir, r.Event.Session)
	columns := &engine.Record{Time: r.Time, Change: r.Change, Event: wire.Event{Type: r.Event.Type, Session: r.Event.Session}}
	a.entries, a.size = append(a.entries, entry{columns, e.body, e.outline}), a.size+len(e.body)+len(r.Change)+1024
}

func (w *writer) insert(e entry) error {
	r := e.record
	var change any
	if len(r.Change) > 0 {
		change = r.Change
	}
	result, err := w.run(`INSERT INTO records VALUES (NULL, ?, ?, ?, '', '', '', '', ?, ?)`, r.Time.UnixMicro(), r.Event.Session, r.Event.Type, e.body, change)
	if err != nil {
		return err
	}
	if r.Seq, err = result.LastInsertId(); err != nil {
		return err
	}
	w.inserted[r.Seq%int64(len(w.inserted))] = row{seq: r.Seq, micros: r.Time.UnixMicro(), outline: e.outline}
	w.logged += len(e.body) + len(r.Change)
	for _, evidence := range r.Evidence {
		if _, err := w.putEvidence(evidence, always); err != nil {
			return err
		}
	}
	return nil
}
