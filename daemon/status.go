package daemon

import (
	"os"
	"time"

	"github.com/bdsl-lang/bdsl/compiler/load"
	"github.com/bdsl-lang/bdsl/daemon/audit"
	"github.com/bdsl-lang/bdsl/store"
	"github.com/bdsl-lang/bdsl/store/fleet"
)

// A Status is what GET /v1/status returns.
type Status struct {
	load.Status
	Projects  []*load.Project `json:"projects,omitempty"`
	PolicyDir string          `json:"policy_dir"`
	StateDir  string          `json:"state_dir"`
	Store     store.Health    `json:"store"`
	Fleet     *fleet.Status   `json:"fleet,omitempty"`
	Audit     *audit.Status   `json:"audit,omitempty"`
	SetAside  []string        `json:"set_aside,omitempty"`
	Version   string          `json:"version"`
	OnDemand  bool            `json:"on_demand"`
	PID       int             `json:"pid"`
	Started   time.Time       `json:"started"`
}

// Status returns the daemon's state now.
func (d *Daemon) Status() Status {
	status := Status{
		Status: *d.folder.Load(), PolicyDir: d.options.PolicyDir, StateDir: d.options.StateDir,
		Store: d.store.Health(), Version: d.options.Version, OnDemand: d.options.OnDemand, PID: os.Getpid(), Started: d.started.UTC(),
		SetAside: d.engine.SetAside(), Projects: d.layers.Projects(), Audit: d.audit.Status(),
	}
	if d.fleet != nil {
		status.Fleet = new(d.fleet.Status())
	}
	return status
}
