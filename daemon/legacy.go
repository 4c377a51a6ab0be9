package daemon

import (
	"errors"
	"maps"
	"net/http"

	"github.com/bdsl-lang/bdsl/daemon/legacy"
	"github.com/bdsl-lang/bdsl/internal/wire/wirejson"
)

func (d *Daemon) sense(server *legacy.Server, r *http.Request) (status int, acknowledgement map[string]any) {
	var event legacy.Event
	err := d.readJSON(r, &event)
	if limit, ok := errors.AsType[*limitError](err); ok {
		_ = wirejson.Unmarshal(limit.scalars, &event) // whatever can be had
		event.Exceeded = limit.message
	} else if err != nil && event.Type == "tool-proposed" && event.ID != "" {
		event.Malformed = err
	} else if err != nil {
		return http.StatusBadRequest, map[string]any{"ack": false, "error": err.Error()}
	}
	more, err := server.Sense(&event)
	if err != nil {
		return http.StatusInternalServerError, map[string]any{"ack": false, "event_id": event.ID, "error": err.Error()}
	}
	acknowledgement = map[string]any{"ack": true, "event_id": event.ID}
	maps.Copy(acknowledgement, more)
	return http.StatusOK, acknowledgement
}
