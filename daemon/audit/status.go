package audit

import (
	"cmp"
	"fmt"
	"time"

	"github.com/bdsl-lang/bdsl/internal/safetext"
	"github.com/bdsl-lang/bdsl/store"
)

// A Status says how the export is going. docs/audit.md describes each field.
type Status struct {
	Receiver  string    `json:"receiver,omitempty"`
	Managed   bool      `json:"managed"`
	Pending   int       `json:"pending"`
	Lag       float64   `json:"lag_seconds"`
	Sent      int       `json:"sent"`
	Rejected  int       `json:"rejected"`
	Expired   int       `json:"expired"`
	Failures  int       `json:"failures"`
	Error     string    `json:"error,omitempty"`
	LastError string    `json:"last_error,omitempty"`
	FailedAt  time.Time `json:"last_error_at,omitzero"`
}

// String gives the receiver and the lag.
func (s *Status) String() string {
	text := "to " + cmp.Or(s.Receiver, "no receiver")
	if s.Managed {
		text += ", as the managed folder requires"
	}
	if s.Pending == 0 {
		return text + "; nothing is waiting"
	}
	return fmt.Sprintf("%s; %d waiting, the oldest for %s", text, s.Pending, time.Duration(s.Lag)*time.Second)
}

// Troubles says what is wrong or, if nothing is, what last was.
func (s *Status) Troubles() (troubles []string) {
	if s.Error != "" {
		troubles = append(troubles, "records are not being exported, and wait in the store: "+s.Error)
	} else if s.LastError != "" {
		troubles = append(troubles, fmt.Sprintf("the last error, at %s: %s", s.FailedAt.Local().Format(time.DateTime), s.LastError))
	}
	if s.Rejected > 0 {
		troubles = append(troubles, fmt.Sprintf("the receiver rejected %d for good; the daemon's log has their numbers", s.Rejected))
	}
	if s.Expired > 0 {
		troubles = append(troubles, fmt.Sprintf("%d events expired unsent while the export was off", s.Expired))
	}
	return troubles
}

// Status returns nil while the export is off. It may be called from any goroutine.
func (e *Exporter) Status() *Status {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.status == nil {
		return nil
	}
	_ = e.count() // the store's health tells of that
	status := *e.status
	if status.Pending > 0 {
		for oldest, err := range e.options.Store.Records(store.Filter{After: e.cursor, Types: exportedTypes(), Limit: 1}) {
			if err == nil {
				status.Lag = max(0, time.Since(oldest.Time).Seconds())
			}
		}
	}
	return &status
}

// count adds the new records to those that are pending. The caller holds the lock.
func (e *Exporter) count() error {
	added, last, err := e.options.Store.CountAfter(e.counted, exportedTypes())
	if err == nil {
		e.status.Pending, e.counted = e.status.Pending+added, last
	}
	return err
}

// noteAttempt logs when the export begins to fail and when it recovers, and not at every try.
func (e *Exporter) noteAttempt(err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.status == nil {
		return
	}
	failing := e.status.Error != ""
	if e.status.Error = ""; err != nil {
		e.status.Failures++
		e.status.Error = e.remember(err)
	}
	if err != nil && !failing {
		e.options.Log.Error("audit records are not being exported; they wait in the store, and do not expire", "error", e.status.Error)
	} else if err == nil && failing {
		e.options.Log.Info("audit records are being exported again")
	}
}

func (e *Exporter) noteRejected(count int, first, last int64, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.status.Rejected += count
	e.status.Sent -= count
	e.options.Log.Error("the receiver rejected audit records for good", "count", count, "first", first, "last", last, "error", e.remember(err))
}

// remember keeps an error short, since it may hold the receiver's whole reply. The caller holds the lock.
func (e *Exporter) remember(err error) string {
	e.status.LastError, e.status.FailedAt = safetext.Line(safetext.Cut(err.Error(), 400)), time.Now().UTC()
	return e.status.LastError
}
