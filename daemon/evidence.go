package daemon

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/store"
)

func (d *Daemon) postForget(r *http.Request) (any, error) {
	var forgetting engine.Forgetting
	if err := d.readJSON(r, &forgetting); err != nil {
		return nil, err
	}
	defer d.learned()
	return d.store.Forget(d.engine, forgetting)
}

func (d *Daemon) postEvidence(r *http.Request) (any, error) {
	var evidence []engine.Evidence
	if err := d.readJSON(r, &evidence); err != nil {
		return nil, err
	}
	imported, err := d.store.Import(evidence)
	// Also after an error: the engine must match what the store kept.
	d.engine.Learn(imported.Changes)
	d.learned()
	if err != nil && !errors.Is(err, store.ErrBadEvidence) {
		err = fmt.Errorf("%w: %w", engine.ErrNotKept, err)
	}
	return imported, err
}
