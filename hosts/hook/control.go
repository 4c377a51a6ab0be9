package hook

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/bdsl-lang/bdsl/internal/reach"
)

// This file stops and replaces daemons, for hooks and for bdsl stop and restart. All of it is done in the turn that
// hooks take to start one, so those that come meanwhile wait for the new daemon, and start none of their own.

// A Daemon is one that is running.
type Daemon struct {
	PID      int
	Started  time.Time
	OnDemand bool // a hook started it, and no terminal or service manager owns it

	routeless bool // it is of the first release, which only a signal stops
}

// Daemon returns the one that serves the state folder.
func (r *Request) Daemon(limit time.Time) (Daemon, error) {
	var status struct {
		PID      int
		Started  time.Time
		OnDemand *bool `json:"on_demand"`
	}
	content, err := r.exchange("GET /v1/status", limit)
	if err == nil {
		err = json.Unmarshal(content, &status)
	}
	d := Daemon{PID: status.PID, Started: status.Started, routeless: status.OnDemand == nil}
	if !d.routeless {
		d.OnDemand = *status.OnDemand
	} else if err == nil {
		d.OnDemand = r.wroteLog()
	}
	return d, err
}

// wroteLog reports whether the daemon that listens now is the last to have written to the log that hooks give theirs.
func (r *Request) wroteLog() bool {
	log, _ := os.ReadFile(r.logFile())
	address, _ := reach.Read(r.State, reach.AddressFile)
	const greeting = "Dashboard: http://"
	return bytes.HasPrefix(log[max(0, bytes.LastIndex(log, []byte(greeting))):], []byte(greeting+address+"/"))
}

// Stop returns once the daemon has finished the events in hand and freed the state folder.
func (r *Request) Stop(d Daemon, limit time.Time) error {
	return r.inTurn(limit, func() error { return r.stop(d, limit) })
}

func (r *Request) stop(d Daemon, limit time.Time) (err error) {
	if !d.routeless {
		_, err = r.exchange("POST /v1/stop", limit)
	} else if process, missing := os.FindProcess(d.PID); missing == nil && d.PID > 0 {
		err = process.Signal(syscall.SIGTERM)
	}
	if err != nil {
		return err
	}
	return until(limit, func() bool { return !reach.Held(r.State) || r.succeeded(d, limit) })
}

func (r *Request) succeeded(old Daemon, limit time.Time) bool {
	d, err := r.Daemon(limit)
	return err == nil && !d.Started.Equal(old.Started)
}

func until(limit time.Time, done func() bool) error {
	for ; !done(); time.Sleep(startPoll) {
		if time.Now().After(limit) {
			return errTooSlow
		}
	}
	return nil
}

// Restart returns once a new daemon listens, whether or not there was one.
func (r *Request) Restart(limit time.Time) error {
	err := r.inTurn(limit, func() error {
		d, err := r.Daemon(limit)
		if errors.Is(err, reach.ErrNoDaemon) {
			return r.startNoted(limit)
		} else if err != nil {
			return err
		}
		return r.restart(d, limit)
	})
	if err != nil {
		return err
	}
	return until(limit, func() bool { // commands find it by a file that comes just after its socket
		_, err := reach.Read(r.State, reach.AddressFile)
		return err == nil
	})
}

// restart puts this program in the place of a daemon that a hook started. Any other runs its own command line again,
// as the same process, and so keeps its flags and its terminal or service manager.
func (r *Request) restart(d Daemon, limit time.Time) error {
	switch {
	case d.OnDemand:
		if err := r.stop(d, limit); err != nil {
			return err
		}
		return r.startNoted(limit)
	case d.routeless:
		return fmt.Errorf("it is of an older release, and was started by hand or by a service (pid %d); restart it there, or run bdsl stop", d.PID)
	}
	if _, err := r.exchange("POST /v1/restart", limit); err != nil {
		return err
	}
	return until(limit, func() bool { return r.succeeded(d, limit) })
}

// replace restarts a daemon that has just refused an event for being the older, unless another hook has since.
func (r *Request) replace(limit time.Time) error {
	refused := time.Now()
	return r.inTurn(limit, func() error {
		d, err := r.Daemon(limit)
		if err != nil || d.Started.After(refused) {
			return nil //nolint:nilerr // the next post finds out, and starts one if need be
		} else if err := r.recentFailure(); err != nil {
			return err
		}
		return r.restart(d, limit)
	})
}
