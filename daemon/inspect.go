package daemon

import (
	"net/http"
	"strconv"
	"time"

	"github.com/bdsl-lang/bdsl/inspect/explain"
	"github.com/bdsl-lang/bdsl/inspect/feedback"
	"github.com/bdsl-lang/bdsl/inspect/report"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/store"
)

func (d *Daemon) getLog(r *http.Request) (_ any, err error) {
	query := r.URL.Query()
	search := store.Search{
		Text: query.Get("text"), Session: query.Get("session"), Tool: query.Get("tool"), Rule: query.Get("rule"), Verdict: query.Get("verdict"),
		Stops: query.Has("stops"), OldestFirst: query.Has("oldest"),
	}
	if search.After, err = countIn(r, "after"); err != nil {
		return nil, err
	}
	if search.Before, err = countIn(r, "before"); err != nil {
		return nil, err
	}
	return explain.Rows(d.store, search)
}

func (d *Daemon) getSessions(r *http.Request) (any, error) {
	before, err := countIn(r, "before")
	if err != nil {
		return nil, err
	}
	return explain.Sessions(d.store, r.URL.Query().Get("name"), before)
}

func (d *Daemon) getExplanation(r *http.Request) (any, error) {
	record, err := d.recordIn(r)
	if err != nil {
		return nil, err
	}
	return explain.Logged(d.engine, d.store, record)
}

func (d *Daemon) postExplanation(r *http.Request) (any, error) {
	var event wire.Event
	if err := d.readJSON(r, &event); err != nil {
		return nil, err
	}
	event.Client = clientOf(r)
	return explain.Proposed(d.engine, d.store, event)
}

func (d *Daemon) postFeedback(r *http.Request) (any, error) {
	var said struct {
		Mark     string `json:"mark"`
		Belief   string `json:"belief"`
		Withdraw bool   `json:"withdraw"`
	}
	if err := d.readJSON(r, &said); err != nil {
		return nil, err
	}
	record, err := d.recordIn(r)
	if err != nil {
		return nil, err
	}
	event, err := feedback.Event(d.store, record, said.Mark)
	if err != nil {
		return nil, badRequest(err.Error())
	}
	if said.Withdraw && event.Type == wire.Outcome {
		return nil, badRequest("what was said of a route can be changed, but not withdrawn")
	} else if said.Withdraw {
		event.Withdraw, event.Approve = true, nil
	} else if event.Type == wire.Allow {
		if err := d.mayAllowOnce(record); err != nil {
			return nil, err
		}
	}
	event.Belief = said.Belief
	reply, err := d.Handle(event)
	return &reply, err
}

// mayAllowOnce refuses an allowance that the engine would accept, but that would let nothing through.
func (d *Daemon) mayAllowOnce(record *engine.Record) error {
	latest, err := d.store.Latest(store.Filter{Session: record.Event.Session, Types: []string{wire.User, wire.Call, wire.End}})
	if err != nil {
		return err
	} else if latest.Event.Type == wire.End {
		return &requestError{http.StatusConflict, "this session has ended, so there is no call to let through"}
	}
	row, err := explain.RowOf(d.store, record)
	if row.Allowance != nil && row.Allowance.State == engine.Used {
		return &requestError{http.StatusConflict, "this was allowed once already, and that has been used"}
	}
	return err
}

func (d *Daemon) getReport(r *http.Request) (any, error) {
	hours, err := countIn(r, "hours")
	if err != nil {
		return nil, err
	}
	var filter store.Filter
	if hours > 0 {
		filter.Since = time.Unix(max(0, time.Now().Unix()-3600*min(hours, 1<<32)), 0)
	}
	return report.Read(func(yield func(*engine.Record, error) bool) {
		for record, err := range d.store.Outlines(filter) {
			if gone := r.Context().Err(); gone != nil { // a long log must not hold up the drain
				err = gone
			}
			if !yield(record, err) {
				return
			}
		}
	}, func() string { return d.engine.Policy().SavingsCause })
}

func (d *Daemon) recordIn(r *http.Request) (*engine.Record, error) {
	seq, err := strconv.ParseInt(r.PathValue("seq"), 10, 64)
	if err != nil {
		return nil, badRequest("the path must end with a decision's number")
	}
	return d.store.Record(seq)
}

// countIn returns a whole number from the query, or 0 if it is not there.
func countIn(r *http.Request, name string) (int64, error) {
	if !r.URL.Query().Has(name) {
		return 0, nil
	}
	n, err := strconv.ParseUint(r.URL.Query().Get(name), 10, 62)
	if err != nil {
		return 0, badRequest(name + " must be a whole number")
	}
	return int64(n), nil
}
