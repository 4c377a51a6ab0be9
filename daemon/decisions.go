package daemon

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/internal/wire/wirejson"
)

const maxBatch = 10_000

// postDecision decides the body, or ranks its items if it is an array.
func (d *Daemon) postDecision(r *http.Request) (any, error) {
	event := wire.Event{Type: wire.Decide, Decision: r.PathValue("name"), Client: clientOf(r)}
	if r.URL.RawQuery != "" {
		query := r.URL.Query()
		event.Profile, event.Session, event.ID = query.Get("profile"), query.Get("session"), query.Get("id")
		if dials := query.Get("dials"); dials != "" && wirejson.Unmarshal([]byte(dials), &event.Dials) != nil {
			return nil, badRequest(`dials must be a JSON object, as in {"NAME": 5}`)
		}
	}
	err := d.readJSON(r, &event.Input)
	if limit, ok := errors.AsType[*limitError](err); ok {
		event.Input, event.Exceeded = nil, limit.message
	} else if err != nil {
		return nil, err
	}
	batch, isBatch := event.Batch()
	switch {
	case !isBatch:
		reply, err := d.Handle(&event)
		return &reply, err
	case len(batch) > maxBatch:
		return nil, &requestError{http.StatusRequestEntityTooLarge, fmt.Sprintf("the batch is over the limit of %d inputs", maxBatch)}
	}
	return d.engine.Rank(&event, batch)
}
