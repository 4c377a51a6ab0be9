package doctor

import (
	"github.com/bdsl-lang/bdsl/daemon/audit"
	"github.com/bdsl-lang/bdsl/hosts/settings"
	"github.com/bdsl-lang/bdsl/store/fleet"
)

func (c *checkup) noteDaemonSettings(own settings.Daemon) {
	c.wanted = own
	dir, _ := settings.ManagedDir(c.State)
	managed, err := settings.Read(dir, "")
	if c.required = managed.Daemon; err != nil {
		c.found(fault, "managed", "%v; until this is mended, every call gets an ask", err)
	}
}

func (c *checkup) checkAudit(status *audit.Status) {
	if c.required.Audit && (status == nil || !status.Managed) {
		c.found(fault, "audit", "the managed folder requires an export that this daemon does not make; run bdsl restart")
	}
	if status == nil {
		return
	}
	level, past := sound, remark
	if status.Error != "" {
		level, past = fault, fault
	}
	c.found(level, "audit", "%s", status)
	for _, trouble := range status.Troubles() {
		c.found(past, "audit", "%s", trouble)
	}
}

func (c *checkup) checkIdleAudit() {
	if c.wanted.Audit || c.required.Audit {
		c.found(remark, "audit", "only a daemon exports, so records wait in the store until one runs")
	}
}

func (c *checkup) checkFleet(status *fleet.Status) {
	if (c.required.Fleet != "" || c.wanted.Fleet != "") && status == nil {
		c.found(fault, "fleet", "the settings name one that this daemon has not joined; check its URL, and run bdsl restart")
	}
}
