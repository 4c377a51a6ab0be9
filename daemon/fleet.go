package daemon

import (
	"os"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/hosts/settings"
	"github.com/bdsl-lang/bdsl/store/fleet"
)

// chooseFleet takes the managed folder's fleet, else that of the flags, else that of the user's settings.
// A fault in the settings does not stop the daemon, which the managed folder may need for its audit.
func (o *Options) chooseFleet() {
	managed, err := settings.Read(o.ManagedDir, "")
	switch url := managed.Daemon.Fleet; {
	case err != nil:
	case url != "":
		// A tiny cap or an endless interval would be a way to leave it.
		o.Fleet = fleet.Settings{URL: url, Name: o.Fleet.Name, Cap: fleet.UsualCap, Interval: fleet.UsualInterval}
		forgetPostgresAddress()
	case o.Fleet.URL != "":
		return
	default:
		own, _ := settings.Read(o.PolicyDir, "") // hooks and doctor say what is wrong with them
		o.Fleet.URL = own.Daemon.Fleet
	}
	if err == nil && o.Fleet.URL != "" {
		_, err = fleet.Open(o.Fleet.URL)
	}
	if err != nil {
		o.Log.Error("joining no fleet", "error", err)
		o.Fleet.URL = ""
	}
}

// forgetPostgresAddress keeps variables from filling in a port, a schema or a TLS mode. Credentials are each user's own.
func forgetPostgresAddress() {
	credentials := []string{"PGUSER", "PGPASSWORD", "PGPASSFILE", "PGSSLCERT", "PGSSLKEY", "PGSSLPASSWORD"}
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "PG") && !slices.Contains(credentials, name) {
			_ = os.Unsetenv(name) // it is there
		}
	}
}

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
