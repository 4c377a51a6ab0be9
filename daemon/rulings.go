package daemon

import (
	"errors"
	"net/http"

	"github.com/bdsl-lang/bdsl/daemon/internal/watch"
	"github.com/bdsl-lang/bdsl/inspect/ruling"
)

var _ = mount(func(d *Daemon, mux *http.ServeMux) { mux.Handle("POST /v1/rulings/{seq}", jsonRoute(d.postRuling)) })

// postRuling replies once the rule is live.
func (d *Daemon) postRuling(r *http.Request) (any, error) {
	var request ruling.Request
	if err := d.readJSON(r, &request); err != nil {
		return nil, err
	}
	record, err := d.recordIn(r)
	if err != nil {
		return nil, err
	}
	d.ruling.Lock()
	defer d.ruling.Unlock()
	made, err := ruling.Make(d.governor(), d.store, record, request)
	if refusal, ok := errors.AsType[ruling.Refusal](err); ok {
		return nil, &requestError{http.StatusUnprocessableEntity, string(refusal)}
	} else if err != nil {
		return nil, err
	}
	d.reload(&d.user, watch.State(d.read(d.user.Folder)))
	if made.Answer != nil {
		_, err = d.Handle(made.Answer)
		made.NoteAnswer(err)
	}
	return made, nil
}
