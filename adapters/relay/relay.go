// Package relay carries an adapter's events to a decision and back, whatever the host.
// It applies the user's settings and rides out outages, so that adapters only translate.
//
// It runs before the rest of the binary is initialised (see package hook), and so must do without
// net, os/exec and even path/filepath, which Go initialises late.
package relay

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/bdsl-lang/bdsl/internal/dirs"
	"github.com/bdsl-lang/bdsl/internal/wire"
)

// A Relay serves one run of a hook. All its events share one deadline.
type Relay struct {
	policy, state string
	settings      Settings
	badSettings   error
	deadline      time.Time
	log           io.Writer

	outage error // why the daemon did not answer; it is not tried twice

	// Warning is for the user to see. Each is given once an outage.
	Warning string
}

// New returns a relay with the host's settings. With no policy folder named, an outage is governed by the last daemon's.
func New(policy, state, host string, log io.Writer) *Relay {
	settings, err := ReadSettings(cmp.Or(policy, dirs.Policy()), host)
	if settings.Quiet {
		log = io.Discard
	}
	return &Relay{
		policy: policy, state: absolute(state), settings: settings, badSettings: err, log: log,
		deadline: time.Now().Add(milliseconds(settings.TimeoutMS + settings.LocalTimeoutMS)),
	}
}

// A Reply is what an adapter is to enforce.
type Reply struct {
	Action       string          `json:"action,omitempty"`
	Reason       string          `json:"reason,omitempty"`
	AskTimeoutMS int             `json:"ask_timeout_ms,omitempty"`
	Advice       string          `json:"advice,omitempty"`
	Output       json.RawMessage `json:"output,omitempty"`
	Provider     string          `json:"provider,omitempty"`
	Model        string          `json:"model,omitempty"`
	Ranked       json.RawMessage `json:"ranked,omitempty"` // a named decision's reply
}

// Send delivers an event. It cannot fail: whatever happens, the reply says what to do.
func (r *Relay) Send(event *wire.Event) Reply {
	if event.Type == wire.Route && !r.settings.Routing {
		return Reply{}
	}
	event.Home, _ = os.UserHomeDir()
	event.Profile, event.Dials, event.Shadow = r.settings.Profile, r.settings.Dials, r.settings.Shadow
	r.settings.applyPrices(event)

	var reply Reply
	var err error
	if event.Type == wire.Decide {
		// Named decisions are advisory and most policies define none, so they are not worth a compilation.
		_ = r.post("/v1/decisions/"+event.Decision, event.Input, &reply.Ranked)
	} else if reply, err = r.deliver(event); event.Type == wire.Call {
		reply = r.verdict(reply, err)
	}
	if r.settings.Shadow {
		return Reply{}
	}
	return reply
}

// Unreadable returns the verdict on a call that the adapter could not translate.
func (r *Relay) Unreadable(cause error) Reply {
	if r.settings.Shadow {
		return Reply{}
	}
	return r.verdict(Reply{}, refusal(cause.Error()))
}

func (r *Relay) deliver(event *wire.Event) (reply Reply, err error) {
	if r.outage == nil {
		err = r.post("/v1/events", event, &reply)
		if _, refused := errors.AsType[refusal](err); err == nil || refused {
			r.endOutage()
			return reply, err
		}
		r.outage = err
		// Afterwards, so that the daemon finds this event in the store and the two do not compete.
		defer r.reportOutage()
	}
	return r.decideLocally(event)
}

// verdict settles a call, for which no verdict may have come.
func (r *Relay) verdict(reply Reply, err error) Reply {
	if err == nil && reply.Action != wire.Proceed && reply.Action != wire.Ask && reply.Action != wire.Block {
		err = refusal(fmt.Sprintf("unknown action %q", reply.Action))
	}
	_, refused := errors.AsType[refusal](err)
	switch {
	case refused:
		// Not an outage: were this to proceed, an oversized call would pass every rule.
		reply = Reply{Action: wire.Ask, Reason: fmt.Sprintf("This call could not be checked: %v.", err)}
	case err != nil && r.settings.FailClosed:
		reply = Reply{Action: wire.Block, Reason: fmt.Sprintf("The daemon was unavailable, deciding in-process failed (%v), and fail_closed is set; run bdsl doctor.", err)}
	case err != nil:
		r.warn("ungoverned", fmt.Sprintf("the daemon is unavailable and deciding in-process failed (%v), so calls go unchecked; run bdsl doctor", err))
		reply = Reply{Action: wire.Proceed}
	case r.outage != nil && reply.Action != wire.Proceed:
		reply.Reason += " (Decided in-process: the daemon was unavailable.)"
	}
	if r.badSettings != nil && reply.Action == wire.Proceed {
		// The unread file may hold a stricter profile.
		reply = Reply{Action: wire.Ask, Reason: fmt.Sprintf("The settings do not load: %v.", r.badSettings)}
	}
	if reply.Action == wire.Proceed {
		return Reply{Action: wire.Proceed}
	}
	return Reply{Action: reply.Action, Reason: "bdsl: " + reply.Reason, AskTimeoutMS: r.settings.AskTimeoutMS}
}
