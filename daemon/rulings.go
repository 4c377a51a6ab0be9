package daemon

import (
	"net/http"

	"github.com/bdsl-lang/bdsl/inspect/ruling"
	"github.com/bdsl-lang/bdsl/internal/wire"
)

func (d *Daemon) editor() ruling.Editor {
	return ruling.Editor{Governor: d.governor(), Layers: d.layers, Log: d.store}
}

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
	made, err := d.editor().Rule(record, request)
	if err != nil {
		return nil, err
	}
	if made.Rule != "" {
		made.Undo = d.edited(made.Edit)
	}
	return made, made.Tell(func(event *wire.Event) error {
		_, err := d.Handle(event)
		return err
	})
}

func (d *Daemon) postDials(r *http.Request) (any, error) {
	var request struct {
		Dials map[string]any `json:"dials"`
		Save  bool           `json:"save"`
	}
	if err := d.readJSON(r, &request); err != nil {
		return nil, err
	}
	d.ruling.Lock()
	defer d.ruling.Unlock()
	tuning, err := d.editor().Tune(request.Dials, request.Save)
	if err == nil && request.Save {
		tuning.Undo = d.edited(tuning.Edit)
	}
	return tuning, err
}
