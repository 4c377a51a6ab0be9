package hook

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/bdsl-lang/bdsl/hosts/settings"
	"github.com/bdsl-lang/bdsl/internal/dirs"
	"github.com/bdsl-lang/bdsl/internal/reach"
)

const (
	startPoll = 2 * time.Millisecond
	// After a daemon has failed to start, hooks do without one for this long.
	startPause = 5 * time.Second

	unexplained = "it left no word of why; the disk may be full"
)

// ErrUnvouched is why a hook starts no daemon on a policy folder that only its environment names.
var ErrUnvouched = errors.New("a hook starts no daemon on a policy folder that only its environment names")

// mayStart keeps a repository, which can set a hook's environment, from choosing the policy and the
// serve_flags of a daemon that the user's other work shares.
func (r *Request) mayStart() bool {
	last := settings.LastServed(r.State).Policy
	switch {
	case r.Flagged, r.Config == last:
		return true
	case r.Config == dirs.UsualPolicy():
		return last == "" || r.Policy == ""
	}
	// An unused state folder that the same environment names is nobody else's.
	return last == "" && r.State == reach.Absolute(dirs.State()) && !sameFolder(r.State, dirs.UsualState())
}

// sameFolder makes the first, so that no other spelling of a folder that is yet to exist escapes it.
func sameFolder(a, b string) bool {
	_ = os.MkdirAll(a, 0o700)
	return dirs.Same(a, b)
}

// awaitDaemon returns once a daemon listens. Of all the hooks that come meanwhile, one starts it and the others sleep.
func (r *Request) awaitDaemon(limit time.Time) error {
	return r.inTurn(limit, func() error {
		if r.listening(limit) {
			return nil
		} else if err := r.recentFailure(); err != nil {
			return err
		}
		return r.startNoted(limit)
	})
}

var errTooSlow = errors.New("it is taking too long")

// inTurn calls do while no other process is starting or stopping a daemon.
func (r *Request) inTurn(limit time.Time, do func() error) error {
	if err := os.MkdirAll(r.State, 0o700); err != nil {
		return err
	}
	done := make(chan error, 1)
	go func() {
		unlock, err := reach.Lock(r.State+"/starting", true)
		if err == nil {
			err = do()
			unlock()
		}
		done <- err
	}()
	select {
	case err := <-done:
		return err
	case <-time.After(time.Until(limit)):
		return errTooSlow
	}
}

func (r *Request) recentFailure() error {
	if when, err := LastFailure(r.State); time.Since(when).Abs() < startPause {
		return err
	}
	return nil
}

func (r *Request) startNoted(limit time.Time) error {
	err := r.start(r.ServeFlags(), limit)
	// Flags with which no daemon starts would be a way to switch off what the managed folder requires.
	if err != nil && !errors.Is(err, errTooSlow) && len(r.Settings.ServeFlags) > 0 && settings.RequiresDaemon(r.State, r.Host) {
		flags := settings.LastServed(r.State).Flags
		if settings.OmitsInputs(r.ServeFlags()) {
			flags = append(flags, "--no-inputs")
		}
		err = r.start(flags, limit)
	}
	if err != nil {
		_ = os.WriteFile(failureFile(r.State), []byte(err.Error()), 0o600)
		return err
	}
	_ = os.Remove(failureFile(r.State))
	return nil
}

func failureFile(state string) string { return state + "/starting.failed" }

// LastFailure returns when and why the last daemon that a hook started did not come up. If it did, why is nil.
func LastFailure(state string) (when time.Time, why error) {
	if info, err := os.Stat(failureFile(state)); err == nil {
		text, _ := os.ReadFile(failureFile(state))
		when, why = info.ModTime(), errors.New(cmp.Or(string(text), unexplained))
	}
	return when, why
}

func (r *Request) listening(limit time.Time) bool {
	connection, err := r.Connect(limit)
	return err == nil && connection.Close() == nil
}

func (r *Request) start(flags []string, limit time.Time) error {
	var logged int64
	if info, err := os.Stat(r.logFile()); err == nil {
		logged = info.Size()
	}
	daemon, err := r.spawn(flags)
	if err != nil {
		return err
	}
	ended := make(chan struct{})
	go func() {
		_, _ = daemon.Wait()
		close(ended)
	}()
	for !r.listening(limit) {
		select {
		case <-ended:
			if r.listening(limit) { // it gave way to one that somebody else started
				return nil
			}
			return r.lastWords(logged)
		case <-time.After(startPoll):
		}
		if time.Now().After(limit) {
			return errTooSlow
		}
	}
	return nil
}

func (r *Request) logFile() string { return r.State + "/daemon.log" }

// lastWords passes over the start of the log, which earlier daemons wrote.
func (r *Request) lastWords(earlier int64) error {
	log, err := os.ReadFile(r.logFile())
	if err != nil {
		return err
	}
	log = bytes.TrimSpace(log[min(earlier, int64(len(log))):])
	return errors.New(cmp.Or(strings.TrimPrefix(string(log[bytes.LastIndexByte(log, '\n')+1:]), "bdsl: "), unexplained))
}

func (r *Request) spawn(flags []string) (*os.Process, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	log, err := os.OpenFile(r.logFile(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()
	nothing, err := os.Open(os.DevNull)
	if err != nil {
		return nil, err
	}
	defer func() { _ = nothing.Close() }()
	// Any free port will do, since clients read it from the state folder.
	argv := slices.Concat([]string{"bdsl", "serve", "--on-demand", "--listen", "127.0.0.1:0"}, flags, []string{"--policy", r.PolicyDir(), "--state", r.State})
	// A repository can set a hook's environment, and must not choose the daemon's fleet, folders or audit export.
	environment := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		variable = strings.ToUpper(variable) // as Windows reads it
		return strings.HasPrefix(variable, "BDSL_") || strings.HasPrefix(variable, "CREDENCE_PI_") || strings.HasPrefix(variable, settings.OTelPrefix)
	})
	if managed := settings.LastServed(r.State).Managed; managed != "" {
		environment = append(environment, "BDSL_MANAGED="+managed)
	}
	return os.StartProcess(self, argv, &os.ProcAttr{Dir: r.State, Env: environment, Files: []*os.File{nothing, log, log}, Sys: detached()})
}

// ServeFlags are those of a daemon that this hook would start.
func (r *Request) ServeFlags() []string {
	own := r.Settings.ServeFlags
	if r.BadSettings != nil && settings.MayOmitInputs(r.Config) {
		own = []string{"--no-inputs"}
	}
	return slices.Concat(settings.LastServed(r.State).Flags, own)
}
