package relay

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"
)

// startUp is how long a daemon that was just started may stay silent before that is worth a warning.
const startUp = 10 * time.Second

// reportOutage starts a daemon if it may, and warns unless that is likely to end the outage.
func (r *Relay) reportOutage() {
	cause := r.outage
	// A daemon that stalls still holds the state folder, so another could not start.
	if r.settings.StartDaemon && !errors.Is(cause, os.ErrDeadlineExceeded) {
		if err := r.startDaemon(); err != nil {
			cause = err
		} else if since, _ := r.mark("started"); time.Since(since) < startUp {
			return
		}
	}
	r.warn("unavailable", fmt.Sprintf("the daemon is unavailable (%v), so calls are decided in-process, which is slower; run bdsl doctor", cause))
}

// startDaemon may race with other hooks: all daemons but one find the state folder taken, and exit.
func (r *Relay) startDaemon() error {
	if err := os.MkdirAll(r.state, 0o700); err != nil {
		return err
	}
	log, err := os.OpenFile(r.state+"/daemon.log", os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	nothing, err := os.Open(os.DevNull)
	if err != nil {
		return err
	}
	defer func() { _ = nothing.Close() }()
	// Any free port will do, since clients read it from the state folder.
	args := slices.Concat([]string{"serve", "--listen", "127.0.0.1:0"}, r.lastServed().Flags, r.settings.ServeFlags)
	_, err = r.spawn(&os.ProcAttr{Dir: r.state, Files: []*os.File{nothing, log, log}, Sys: detached()}, args...)
	return err
}

func (r *Relay) warn(kind, warning string) {
	warning = "bdsl: " + warning
	_, _ = fmt.Fprintln(r.log, warning)
	if _, first := r.mark(kind); first && !r.settings.Quiet {
		r.Warning = warning
	}
}

// mark notes, for later hooks, that something happened in this outage, and returns when it first did.
func (r *Relay) mark(kind string) (since time.Time, first bool) {
	path := r.marks() + "/" + kind
	_ = os.MkdirAll(r.marks(), 0o700)
	if err := os.Mkdir(path, 0o700); errors.Is(err, fs.ErrExist) {
		if info, err := os.Stat(path); err == nil {
			return info.ModTime(), false
		}
	}
	return time.Now(), true
}

func (r *Relay) endOutage() { _ = os.RemoveAll(r.marks()) }

func (r *Relay) marks() string { return r.state + "/outage" }
