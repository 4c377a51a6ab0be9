package daemon

import (
	"errors"
	"net/http"
	"time"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/internal/wire/wirejson"
)

// Handle gives an event to the engine, and times it.
func (d *Daemon) Handle(event *wire.Event) (wire.Reply, error) {
	start := time.Now()
	// Not under the request's context: an event must leave its taint even if its sender has gone.
	reply, err := d.engine.Handle(event)
	if err == nil {
		d.metrics.timed(event.Type, time.Since(start))
	}
	return reply, err
}

func (d *Daemon) postEvent(r *http.Request) (any, error) {
	var event wire.Event
	err := d.readJSON(r, &event)
	if limit, ok := errors.AsType[*limitError](err); ok {
		return d.handleOverLimit(limit)
	} else if err != nil {
		return nil, err
	}
	event.Client = clientOf(r)
	reply, err := d.Handle(&event)
	return &reply, err
}

// handleOverLimit never answers a call with an HTTP error, which some clients take for leave to go on.
// The engine hears of the event too, since a result that it could not read may have carried taint.
func (d *Daemon) handleOverLimit(limit *limitError) (any, error) {
	var event wire.Event
	_ = wirejson.Unmarshal(limit.scalars, &event) // whatever can be had
	event.Exceeded = limit.message
	if reply, err := d.Handle(&event); err == nil {
		return &reply, nil
	}
	if event.Type != wire.Call && event.Type != "" {
		return nil, limit
	}
	return &wire.Reply{Action: wire.Ask, Cause: wire.CauseError, Reason: "This call was not checked: " + limit.message + ".", Policy: d.engine.Policy().Hash}, nil
}
