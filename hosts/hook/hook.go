// Package hook is `bdsl hook`, the process that a host runs for each event, from where package pipe leaves off: it waits
// for the daemon as long as the settings say, and starts or replaces one if need be.
//
// It too runs before most of the binary is initialised, and so must do without net, os/exec and even
// path/filepath, which Go initialises late.
package hook

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/bdsl-lang/bdsl/hosts/hook/pipe"
	"github.com/bdsl-lang/bdsl/hosts/settings"
	"github.com/bdsl-lang/bdsl/internal/dirs"
	"github.com/bdsl-lang/bdsl/internal/reach"
)

// Unanswered is the request that no daemon answered before main started, if there is one.
var Unanswered *Request

func init() { //nolint:gochecknoinits // see package pipe
	if pipe.Begun != nil {
		if Unanswered = Print(pipe.Begun); Unanswered == nil {
			os.Exit(0)
		}
	}
}

// A Request is one run of the hook.
type Request struct {
	*pipe.Request
	Settings settings.Settings
	Deadline time.Time // for an answer of any kind
	Outage   error     // why no daemon answered

	// BadSettings is why Settings are only the defaults.
	BadSettings error
}

// NewRequest returns one that has no input.
func NewRequest(options pipe.Options) *Request { return withSettings(pipe.NewRequest(options, nil)) }

func withSettings(begun *pipe.Request) *Request {
	r := &Request{Request: begun}
	r.Settings, r.BadSettings = settings.Read(r.Config, r.Host)
	r.Settings.Manage(r.State)
	if !r.Settings.StartDaemon || r.BadSettings != nil {
		r.Program = ""
	}
	return r
}

// Print prints the daemon's answer. If there is none, it prints nothing and returns the request.
func Print(begun *pipe.Request) *Request {
	output, unanswered := Send(begun)
	if unanswered == nil {
		_, _ = os.Stdout.Write(output) // the host has gone
	}
	return unanswered
}

// Send returns the daemon's answer to a host's bytes or, if there is none, the request.
func Send(begun *pipe.Request) (output []byte, unanswered *Request) {
	r := withSettings(begun)
	patience := max(r.Settings.Timeout()-max(r.Waited, 0), 0)
	r.Deadline = time.Now().Add(patience + r.Settings.LocalTimeout())
	if patience == 0 {
		r.Outage = errStalled
	} else if output, r.Outage = r.ask(); r.Outage == nil {
		return output, nil
	}
	return nil, r
}

// ask leaves half of the local timeout for deciding in-process.
func (r *Request) ask() ([]byte, error) {
	limit := r.Deadline.Add(-r.Settings.LocalTimeout() / 2)
	output, err := r.post(limit)
	if errors.Is(err, errOlder) && r.Program != "" {
		var failed error
		if r.mayStart() {
			failed = r.replace(limit)
		}
		r.Program = "" // whichever daemon there is now is to answer
		if output, err = r.post(limit); errors.Is(err, errOlder) {
			err = cmp.Or(failed, err)
		}
	}
	if !errors.Is(err, reach.ErrNoDaemon) {
		return output, err
	}
	required := settings.RequiresDaemon(r.State, r.Host)
	// Settings that do not load may have told a daemon what not to store.
	if !required && (!r.Settings.StartDaemon || r.BadSettings != nil) {
		return output, err
	}
	if !r.mayStart() {
		if required { // one on the user's own folder takes in what is decided here
			own := cmp.Or(settings.LastServed(r.State).Policy, dirs.UsualPolicy())
			_ = NewRequest(pipe.Options{Format: r.Format, Host: r.Host, Policy: own, State: r.State}).awaitDaemon(limit) // doctor tells of a failure
		}
		return nil, ErrUnvouched
	}
	if err := r.awaitDaemon(limit); err != nil {
		return nil, fmt.Errorf("no daemon would start: %w", err)
	}
	// A daemon that died may have recorded the event, and a repeat counts once.
	return r.post(limit)
}

// PolicyDir returns the folder that governs: the one asked for, or else the last daemon's.
func (r *Request) PolicyDir() string {
	return cmp.Or(r.Policy, settings.LastServed(r.State).Policy, r.Config)
}
