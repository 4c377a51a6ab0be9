package engine

import (
	"slices"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
	"github.com/bdsl-lang/bdsl/runtime/policy"
	"github.com/bdsl-lang/bdsl/stdlib/secrets"
	"github.com/bdsl-lang/bdsl/stdlib/shell"
)

// MaskerOf returns the masker for whatever is shown of an event that no engine has stored.
func MaskerOf(policy *policy.Policy, event *wire.Event) *secrets.Masker {
	t := &turn{policy: policy, event: event}
	t.scope = cellib.Scope{Event: event, Call: event, Session: &noSession, Governor: &Governor{}}
	t.scope.Profile, t.scope.Dials, _ = policy.Settings("", nil)
	t.frame = policy.Graph.Frame(&t.scope)
	defer t.frame.Release()
	return t.masker()
}

const notSearched = "time ran out"

// masker returns the policy's masker, knowing the secrets of this event. Few events need it unless they are stored.
func (t *turn) masker() *secrets.Masker {
	if t.knowing == nil {
		t.knowing = t.policy.Secrets // what a panic in the search is reported with
		t.knowing = t.policy.Secrets.Knowing(t.secrets())
	}
	return t.knowing
}

// mask masks the secrets in decoded JSON. If time runs out, none of its text is returned.
func (t *turn) mask(v any) (_ any, changed bool) {
	if v == nil {
		return nil, false
	}
	type masked struct {
		value   any
		changed bool
	}
	m, err := read(t, sizeOf(v), func(masker *secrets.Masker, v any) (m masked) {
		m.value, m.changed = masker.MaskJSON(v)
		return m
	}, t.masker(), v)
	if err != nil || t.unsearched {
		return Withhold(v, notSearched), true
	}
	return m.value, m.changed
}

// A searched is all that an event's secrets are sought in.
type searched struct {
	input        any
	text, prompt string
	script       string
	commands     []*shell.Command
}

// secrets returns those in the event, or for a result in its call.
func (t *turn) secrets() []secrets.Secret {
	call := t.scope.Call
	if t.foundIn == call {
		return t.found
	}
	s := searched{input: call.Input, text: call.Text, prompt: call.Prompt, script: t.script()}
	if s.script != "" {
		s.commands = t.commands()
	}
	found, err := read(t, sizeOf(s.input)+len(s.text)+len(s.prompt), secretsIn, t.policy.Secrets, s)
	t.found, t.foundIn, t.unsearched = found, call, t.unsearched || err != nil
	return found
}

// clean reports whether the event's input, text and prompt are known to hold no secret.
func (t *turn) clean() bool { return t.scope.Call == t.event && len(t.secrets()) == 0 && !t.unsearched }

func secretsIn(m *secrets.Masker, s searched) []secrets.Secret {
	if s.script != "" && s.commands == nil {
		s.commands = shell.Parse(s.script, "", "") // the policy failed to, and the call is stored all the same
	}
	return slices.Concat(m.In(s.input), m.In(s.text), m.In(s.prompt), m.InScript(s.script, s.commands))
}

func (t *turn) commands() []*shell.Command {
	if commands := t.frame.Eval(t.policy.CallCommands); !commands.Failed() {
		return cellib.CommandsOf(commands.CEL())
	}
	return nil
}

// disguised reports whether masking the call hides words that may say what it does.
func (t *turn) disguised() bool {
	if t.script() == "" {
		return t.policy.Secrets.HidesWordsOf(t.scope.Call.Input, t.secrets())
	}
	return t.policy.Secrets.HidesWordsOfCommands(t.commands(), t.secrets())
}

func (t *turn) script() string {
	if t.scope.Call.Tool == "" || t.scope.Call.Input == nil {
		return ""
	}
	script := t.frame.Eval(t.policy.CallCommand)
	t.unsearched = t.unsearched || script.Failed() && t.late()
	return script.Text()
}

// maskResult puts the result in the reply if it has secrets that the agent must not see.
func (t *turn) maskResult() {
	if t.busy != nil { // its call, which may have printed a secret, is out of reach
		t.reply.Output = Withhold(t.event.Output, errBusy.Error())
		return
	}
	how := t.maskingIn(t.frame, t.past.decided[t.event.ID].remembered(t.policy))
	if !how.Masked {
		return
	}
	call, output := secrets.Call{Command: t.script(), Secrets: t.secrets(), Chosen: how.Chosen}, t.event.Output
	t.change.Chosen = call.Chosen
	result, err := read(t, sizeOf(output), func(m *secrets.Masker, call secrets.Call) secrets.Result {
		return m.MaskResult(output, call)
	}, t.policy.Secrets, call)
	if err != nil || t.unsearched {
		t.reply.Output = Withhold(output, notSearched)
	} else if result.Issued != nil {
		t.reply.Output, t.change.Issued = result.Output, t.scope.Remember(result.Issued)
	}
}
