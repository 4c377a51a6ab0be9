package daemon

import (
	"github.com/bdsl-lang/bdsl/store/fleet"
)

func (d *Daemon) joinFleet() (err error) {
	if d.options.Fleet.URL != "" {
		d.fleet, err = fleet.Join(d.options.Fleet, fleet.Local{
			Store: d.store, Log: d.log, SetPooled: d.engine.SetPooled,
			Shareable: d.engine.Shareable, Project: d.engine.Project,
		})
	}
	return err
}

// learned is called when the store has new evidence.
func (d *Daemon) learned() {
	if d.fleet != nil {
		d.fleet.Learned()
	}
}
