// Package wire defines the events that agents send and the replies that they get.
// One shape serves the daemon, decide, replay and a policy's own tests.
package wire

import "time"

// The types of event.
const (
	User    = "user"
	Call    = "call"
	Result  = "result"
	Answer  = "answer"
	Route   = "route"
	Outcome = "outcome"
	Usage   = "usage"
	End     = "end"
	Decide  = "decide" // a named decision over Input
	Allow   = "allow"  // lets the stopped call with this ID through, once
)

// Types returns every type of event.
func Types() []string {
	return []string{User, Call, Result, Answer, Allow, Route, Outcome, Usage, Decide, End}
}

// The values of [Event.Masks].
const (
	MasksAll       = "all"
	MasksSuccesses = "successes"
	MasksNone      = "none"
)

// NoticeTool is the tool that a policy sees as the source of a notice.
const NoticeTool = "notice"

// An Event is one thing that happened in an agent's session. Type says which fields apply.
type Event struct {
	Type    string `json:"type"`
	Session string `json:"session"`
	ID      string `json:"id,omitempty"`
	Parent  string `json:"parent,omitempty"` // the session that this one was forked from, or started by
	Host    string `json:"host,omitempty"`   // the agent's program, for the record; a Client's name for it comes first

	Cwd             string         `json:"cwd,omitempty"`
	Root            string         `json:"root,omitempty"` // the project's folder, which stays when Cwd follows a cd
	Home            string         `json:"home,omitempty"`
	Profile         string         `json:"profile,omitempty"`
	Dials           map[string]any `json:"dials,omitempty"`
	Time            time.Time      `json:"ts,omitzero"`
	AfterCompaction bool           `json:"after_compaction,omitempty"`
	Shadow          bool           `json:"shadow,omitempty"` // the sender will not enforce the reply

	// World holds facts about the machine, which are then not looked up. A stored event has all that its verdict used.
	World map[string]any `json:"world,omitempty"`
	// Client is set by whoever receives the event, if its sender is on the same machine. Without one, nothing is looked at.
	Client *Client `json:"-"`

	// Incomplete says that an earlier event of the session was lost, and with it any taint that it brought.
	Incomplete bool `json:"incomplete,omitempty"`

	// Exceeded names a limit that the event was past, so that its text, input or output was not read.
	Exceeded string `json:"-"`
	// Trimmed marks a stored event that is not whole: it was masked, cut short or left out.
	Trimmed bool `json:"trimmed,omitempty"`

	// A user's prompt.
	Text string `json:"text,omitempty"`
	// Origin is the host's own word for who wrote it. Only an adapter's events have one: see package prompts.
	Origin string `json:"origin,omitempty"`

	// A call, or the input of a named decision.
	Tool     string            `json:"tool,omitempty"`
	Input    any               `json:"input,omitempty"`
	Features map[string]string `json:"features,omitempty"`
	Agent    string            `json:"agent,omitempty"` // the subagent that makes it, if the session has several
	// CannotAsk says that the host will stop the call in place of asking. Allowing it once is then the user's answer.
	CannotAsk bool `json:"cannot_ask,omitempty"`
	// Echoed says that the host may deliver the call several times before it runs, always with its id.
	Echoed bool `json:"-"`
	// Masks says which results the sender can replace before the agent reads them: all, successes or none.
	Masks string `json:"masks,omitempty"`
	// Proxied marks the events of bdsl mcp. A host's hook may have delivered the call already, and a notice names its Tool.
	Proxied bool `json:"proxied,omitempty"`
	// Hints are what the tool's server warns of.
	Hints []string `json:"hints,omitempty"`
	// Unsaved is why the call's files cannot be saved. A record has it if saving failed, to be decided again alike.
	Unsaved string `json:"unsaved,omitempty"`
	// Secondhand marks an event from a session that only its sender saw: no feature is known but those in Features.
	Secondhand Sealed `json:"features_only,omitempty"`
	Decision   string `json:"decision,omitempty"`

	// A call's result. One that has no ID names its call by Tool and Input.
	Output any  `json:"output,omitempty"`
	Error  bool `json:"error,omitempty"`
	// Notice marks a result that answers no call: text in the user's place that the user did not write.
	Notice bool `json:"notice,omitempty"`

	// The user's answer about a call or a named decision.
	Approve *bool    `json:"approve,omitempty"`
	Outcome string   `json:"outcome,omitempty"` // in place of Approve, for a belief over several
	Amount  *float64 `json:"amount,omitempty"`  // likewise
	Belief  string   `json:"belief,omitempty"`
	IfAsked bool     `json:"if_asked,omitempty"` // it counts only if our verdict was ask
	// Withdraw makes an answer or an allowance take back the earlier ones.
	Withdraw bool `json:"withdraw,omitempty"`

	// A prompt to route, and how the route turned out.
	Prompt        string      `json:"prompt,omitempty"`
	Models        []Candidate `json:"models,omitempty"`
	Tried         []string    `json:"tried,omitzero"`
	Images        int         `json:"images,omitempty"`
	ContextTokens int         `json:"context_tokens,omitempty"` // the conversation so far
	Correct       *bool       `json:"correct,omitempty"`

	// Model is the one in use for a route, the one judged for an outcome, the one billed for usage.
	Model string `json:"model,omitempty"`

	// What a turn used.
	USD          float64 `json:"usd,omitempty"`
	InputTokens  int     `json:"input_tokens,omitempty"`
	OutputTokens int     `json:"output_tokens,omitempty"`
	CacheRead    int     `json:"cache_read,omitempty"`
	CacheWrite   int     `json:"cache_write,omitempty"`
	Seconds      float64 `json:"seconds,omitempty"`
}

// Sealed is a flag that is written to JSON and never read from it, so that no client can set it.
type Sealed bool

// UnmarshalJSON ignores its input.
func (*Sealed) UnmarshalJSON([]byte) error { return nil }

// Hides reports whether a feature's value cannot be known.
func (e *Event) Hides(feature string) bool {
	if !e.Secondhand {
		return false
	}
	_, supplied := e.Features[feature]
	return !supplied
}

// Opaque reports whether the event has nothing that a rule or a judge could read.
func (e *Event) Opaque() bool { return bool(e.Secondhand) && e.Input == nil }

// Batch returns the inputs of a named decision that is to rank several.
func (e *Event) Batch() ([]any, bool) {
	inputs, isList := e.Input.([]any)
	return inputs, isList && e.Type == Decide
}

// A Candidate is a model that a prompt could be routed to.
type Candidate struct {
	Provider string   `json:"provider,omitempty"`
	Model    string   `json:"model"`
	Cost     *float64 `json:"cost,omitempty"` // dollars for a typical turn

	Price         *Price `json:"price,omitempty"` // lets the cost follow the tokens that turns really take
	ContextWindow int    `json:"context_window,omitempty"`
	Vision        *bool  `json:"vision,omitempty"`
}

// A Price is in dollars per million tokens.
type Price struct {
	Input      float64 `json:"input"`
	Output     float64 `json:"output"`
	CacheRead  float64 `json:"cache_read,omitempty"`
	CacheWrite float64 `json:"cache_write,omitempty"`
}
