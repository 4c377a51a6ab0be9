// Package relay carries an adapter's events to a decision and back, whatever the host. It applies the
// user's settings and says what to enforce when nothing could be decided, so that adapters only translate.
package relay

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/bdsl-lang/bdsl/compiler/load"
	"github.com/bdsl-lang/bdsl/hosts/prompts"
	"github.com/bdsl-lang/bdsl/hosts/settings"
	"github.com/bdsl-lang/bdsl/internal/safetext"
	"github.com/bdsl-lang/bdsl/internal/skim"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/internal/wire/caller"
	"github.com/bdsl-lang/bdsl/internal/wire/wirejson"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/store"
)

// A Governor decides events: it is the daemon, or what stands in for it.
type Governor interface {
	Handle(*wire.Event) (wire.Reply, error)
	Rank(event *wire.Event, inputs []any) ([]engine.Ranked, error)
	// ProjectAt returns the project folder that is in force somewhere, or nil.
	ProjectAt(engine.Whereabouts) *load.Project
}

// A Relay serves one run of a hook.
type Relay struct {
	caller.Hook
	// Remark is added to the reason for a stop.
	Remark string
	// Masks is that of a call which does not say.
	Masks string

	state       string
	governor    Governor
	settings    settings.Settings
	badSettings error
	unreadable  error // what is wrong with the host's bytes
	crashed     bool
	notices     []notice
	proxied     bool // the event comes from bdsl mcp
	watched     bool // the event is one at which hosts show a warning
}

// New returns a relay with the host's settings.
func New(hook caller.Hook, state string, governor Governor, knownHosts []string) *Relay {
	r := &Relay{Hook: hook, state: state, governor: governor}
	r.TakeSettings(hook.Host, knownHosts)
	return r
}

// TakeSettings has the relay go by a host's settings.
func (r *Relay) TakeSettings(host string, knownHosts []string) {
	r.settings, r.badSettings = ReadSettings(r.Config, host, knownHosts)
	r.settings.Manage(r.state)
	r.badSettings = cmp.Or(r.settings.ReadManaged(r.state, host), r.badSettings)
}

// Transcript returns the path of a transcript that the hook was given, as this process must spell it.
// After a crash it is "", since the transcript may be the cause.
func (r *Relay) Transcript(path string) string {
	if r.crashed {
		return ""
	} else if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(r.Dir, path)
}

// WantsNoInputs reports whether the settings ask for a daemon that stores no inputs.
func (r *Relay) WantsNoInputs() bool { return settings.OmitsInputs(r.settings.ServeFlags) }

// A Reply is what an adapter is to enforce.
type Reply struct {
	Action       string          `json:"action,omitempty"`
	Reason       string          `json:"reason,omitempty"`
	AskTimeoutMS int             `json:"ask_timeout_ms,omitempty"`
	Advice       string          `json:"advice,omitempty"`
	Output       any             `json:"output,omitzero"`
	Provider     string          `json:"provider,omitempty"`
	Model        string          `json:"model,omitempty"`
	Ranked       []engine.Ranked `json:"ranked,omitempty"` // a named decision's replies
}

// InPlaceOfResult returns a masked result, with any advice, for a host that can only put a refusal in a result's place.
func (r Reply) InPlaceOfResult(failed bool) string {
	text, isText := r.Output.(string)
	if !isText {
		encoded, _ := wirejson.Marshal(r.Output) // it was decoded from JSON
		text = string(encoded)
	}
	outcome := "succeeded"
	if failed {
		outcome = "failed"
	}
	return strings.TrimSpace(fmt.Sprintf("The call ran, and %s. This is its result, with any secrets masked:\n%s\n\n%s", outcome, text, r.Advice))
}

// Decode reads the host's bytes into a payload, whose inputs and outputs should be [json.RawMessage].
// If they are malformed it fills in what it can. What is then sent counts as unread.
func (r *Relay) Decode(input []byte, payload any) {
	input = bytes.TrimPrefix(input, []byte("\ufeff"))
	if fault := wirejson.Explain(wirejson.Unmarshal(input, payload)); fault != nil {
		r.Misread(fault)
		_ = json.Unmarshal(skim.Scalars(bytes.NewReader(input)), payload) // it carries on past a field of the wrong type
	}
}

// Misread has what is sent count as unread, for a fault that [Relay.Decode] cannot see.
func (r *Relay) Misread(fault error) { r.unreadable = cmp.Or(r.unreadable, fault) }

// Crashed is [Relay.Misread] for a translation that is to be tried again.
func (r *Relay) Crashed(fault error) {
	r.crashed = true
	r.Misread(fault)
}

// EventOr returns the name of a payload's event. One that has none counts as unread, and as the gate, which it may have been.
func (r *Relay) EventOr(name, gate string) string {
	if name == "" {
		r.Misread(errors.New("it has no hook_event_name"))
	}
	return cmp.Or(name, gate)
}

// Send delivers an event. It cannot fail: whatever happens, the reply says what to do.
// Of a user event, only what a person typed arrives as a prompt.
func (r *Relay) Send(event *wire.Event) Reply {
	if r.proxied = event.Proxied; r.mayReachProxy(event) {
		verdict := r.send(event)
		r.handOver(event, verdict)
		return verdict
	} else if event.Type != wire.User {
		return r.send(event)
	}
	for _, part := range prompts.Split(*event) {
		r.send(&part)
	}
	return Reply{}
}

func (r *Relay) send(event *wire.Event) Reply {
	if event.Type == wire.Route && !r.settings.Routing || event.Type == wire.End && r.crashed { // an end would drop the session's taint
		return Reply{}
	}
	rawOutput, _ := event.Output.(json.RawMessage)
	r.prepare(event)
	if event.Type == wire.Decide {
		return r.enforced(r.rank(event))
	}
	reply, err := r.governor.Handle(event)
	if event.Type == wire.User || event.Type == wire.Call || event.Type == wire.Result {
		r.watched = true
		if err != nil {
			store.MarkGap(r.state, event.Session)
		} else {
			r.tellOfProject(event)
		}
	}
	if event.Type == wire.Call {
		r.mention(reply.Notice)
		if managed := reply.Managed; r.settings.Shadow && (managed != nil || err != nil && r.settings.Managed) {
			if managed != nil {
				reply.Action, reply.Reason = managed.Action, managed.Reason
			}
			return r.verdict(event, reply, err) // shadow mode is the user's choice, and the managed rules are not
		}
		return r.enforced(r.verdict(event, reply, err))
	}
	if event.Type == wire.Result && err == nil && event.Exceeded != "" {
		err = errors.New(event.Exceeded)
	}
	if event.Type == wire.Result && err != nil {
		reply.Output = withhold(rawOutput, err)
	}
	return r.enforced(Reply{Advice: reply.Advice, Output: reply.Output, Provider: reply.Provider, Model: reply.Model})
}

// prepare adds what the user and the state folder say, and decodes what the adapter left raw.
func (r *Relay) prepare(event *wire.Event) {
	event.Home, event.Profile, event.Dials, event.Shadow = r.Home, r.settings.Profile, r.settings.Dials, r.settings.Shadow
	event.Incomplete = event.Incomplete || store.HasGap(r.state, event.Session) || event.Parent != "" && store.HasGap(r.state, event.Parent)
	if !r.Remote {
		event.Client = &r.Client
	}
	if event.Type == wire.Call {
		event.Masks = cmp.Or(event.Masks, r.Masks)
	}
	r.settings.ApplyPrices(event)
	if err := errors.Join(r.unreadable, decode(&event.Input), decode(&event.Output)); err != nil {
		event.Input, event.Output, event.Exceeded = nil, nil, err.Error()
	}
}

func decode(field *any) error {
	raw, isRaw := (*field).(json.RawMessage)
	if !isRaw {
		return nil
	}
	if *field = nil; raw == nil {
		return nil
	}
	return wirejson.Read(raw, field)
}

// withhold reads a result past any limit, for its shape alone.
func withhold(result json.RawMessage, cause error) any {
	var shape any
	if wirejson.Unmarshal(result, &shape) != nil || shape == "" { // a translation's text for a result that it could not read
		shape = nil
	}
	return engine.Withhold(shape, cause.Error())
}

func (r *Relay) enforced(reply Reply) Reply {
	if r.settings.Shadow {
		return Reply{}
	}
	return reply
}

// rank gives nothing after an error: named decisions are advisory, and most policies define none.
func (r *Relay) rank(event *wire.Event) Reply {
	inputs, isList := event.Batch()
	if !isList {
		inputs = []any{event.Input}
	}
	event.Session = "" // as each is a session of its own
	ranked, _ := r.governor.Rank(event, inputs)
	return Reply{Ranked: ranked}
}

// verdict settles a call, for which no verdict may have come.
func (r *Relay) verdict(call *wire.Event, reply wire.Reply, undecided error) Reply {
	answerable := undecided == nil && r.badSettings == nil
	switch {
	case undecided == nil:
	case r.settings.FailOpen:
		r.Tell(Outage, fmt.Sprintf("nothing could decide a call (%v), and fail_open is set, so calls go unchecked; run bdsl doctor", undecided))
		reply.Action = wire.Proceed
	case r.settings.FailClosed:
		reply.Action, reply.Reason = wire.Block, fmt.Sprintf("Nothing could decide this call (%v), and fail_closed is set; run bdsl doctor.", undecided)
	default:
		reply.Action, reply.Reason = wire.Ask, fmt.Sprintf("Nothing could decide this call (%v); run bdsl doctor.", undecided)
	}
	if r.badSettings != nil && reply.Action == wire.Proceed {
		// The unread file may hold a stricter profile.
		reply.Action, reply.Reason = wire.Ask, fmt.Sprintf("The settings do not load: %v.", r.badSettings)
	}
	if reply.Action == wire.Proceed {
		return Reply{Action: wire.Proceed}
	}
	if reply.Action == wire.Ask && call.CannotAsk {
		reply.Action, reply.Reason = wire.Block, reply.Reason+" "+inPlaceOfAsking(call, &reply, answerable)
	} else if remedy := Remedy(call, &reply); remedy != "" {
		reply.Reason += " " + remedy
	}
	if undecided == nil && r.Remark != "" {
		reply.Reason += " " + r.Remark
	}
	return Reply{Action: reply.Action, Reason: "bdsl: " + safetext.Line(reply.Reason), AskTimeoutMS: r.settings.AskTimeoutMS}
}
