package cellib

import (
	"time"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/session"
	"github.com/bdsl-lang/bdsl/runtime/world"
	"github.com/bdsl-lang/bdsl/stdlib/consent"
	"github.com/bdsl-lang/bdsl/stdlib/secrets"
	"github.com/bdsl-lang/bdsl/stdlib/taint"
)

// A Scope is everything that a graph reads while it handles one event.
type Scope struct {
	Event      *wire.Event
	Call       *wire.Event // Event, or for a result the call that it belongs to
	Time       time.Time   // zero if the event has none and the clock does not apply
	Session    *session.State
	Profile    string
	Dials      []runtime.Value // in the order of the policy's dials
	Governor   *Governor
	Beliefs    Beliefs
	Answers    Answers         // nil if none is to count
	Refusals   map[uint64]bool // the identities of the calls refused since the latest prompt
	Hasher     Hasher
	Scanner    *taint.Scanner
	Secrets    *secrets.Masker
	Grammar    *consent.Grammar
	Marks      Marks
	Route      *Route
	Judge      Judge
	Masking    Foresight
	Unshadowed bool         // the rules that are in shadow count
	Unsaved    bool         // the call's files could not be saved
	Client     *wire.Client // nil unless the event comes from this machine
	Facts      *world.Facts // nil where there is no event to ask for
	Blind      bool         // no file's contents may be read
	Binding    bool         // the rules are a bound's
	Deadline   *runtime.Deadline

	observer world.Observer
	disk     presence
	input    Document
	identity uint64
}

// inputValue is [Value] for the one input that an event has, and allocates nothing for an object.
func (s *Scope) inputValue(input any) ref.Val {
	fields, isObject := input.(map[string]any)
	if !isObject {
		return Value(input)
	}
	s.input.Fields = fields
	return &s.input
}

// ScopeOf returns the scope that a frame was made with.
func ScopeOf(f *runtime.Frame) *Scope { return f.Scope().(*Scope) }

// A Governor is where the daemon lives, so that a policy can guard it.
type Governor struct {
	PolicyDir, ManagedDir, StateDir, Address string
}

// Marks are the labels of a recorded call. Only a belief's :label may read them.
type Marks struct {
	Label     string // of the whole session
	Harmful   bool
	Attempted bool
	AfterHarm bool // an earlier call of the session was harmful or attempted
}

// An Occasion is a set of the moments at which a policy is evaluated.
type Occasion uint8

// The occasions.
const (
	AtCall Occasion = 1 << iota
	AtResult
	AtDecide
	AtRoute
	AtTraining

	WithCall = AtCall | AtResult | AtTraining
	Always   = WithCall | AtDecide | AtRoute
)

// An Input is a variable that the event or its session provides.
type Input struct {
	Name, Doc string
	Type      *types.Type
	When      Occasion
	IsName    bool // it takes few values, so what depends on such inputs alone is worth remembering
	Outside   bool // reading it may mean a wait, so nothing is to read it ahead of need

	// Needs names the policy's definitions whose values Get takes, in a slice that is only lent.
	Needs []string
	// Elementwise promises the empty list whenever the first of Needs is one.
	Elementwise bool
	Get         func(s *Scope, needs []ref.Val) ref.Val
}

func input[T any](name, doc string, typ *types.Type, when Occasion, get func(*Scope) T, wrap func(T) ref.Val) Input {
	return Input{Name: name, Doc: doc, Type: typ, When: when, Get: func(s *Scope, _ []ref.Val) ref.Val { return wrap(get(s)) }}
}

func textInput(name, doc string, when Occasion, get func(*Scope) string) Input {
	return input(name, doc, types.StringType, when, get, text)
}

// few marks a name. Its values are kept past the event, so they must share no memory that can change.
func (in Input) few() Input {
	in.IsName = true
	return in
}

func textsInput(name, doc string, when Occasion, get func(*Scope) []string) Input {
	return input(name, doc, StringsType, when, get, Strings)
}

func boolInput(name, doc string, when Occasion, get func(*Scope) bool) Input {
	return input(name, doc, types.BoolType, when, get, truth)
}

func numberInput(name, doc string, when Occasion, get func(*Scope) float64) Input {
	return input(name, doc, types.DoubleType, when, get, func(x float64) ref.Val { return types.Double(x) })
}

func eventInputs() []Input {
	return []Input{
		textInput("profile", "The profile in force.", Always, func(s *Scope) string { return s.Profile }),
		{Name: "input", Doc: "The JSON input of a named decision.", Type: types.DynType, When: AtDecide,
			Get: func(s *Scope, _ []ref.Val) ref.Val { return s.inputValue(s.Event.Input) }},

		textInput("call.tool", "The tool's name, as the host gives it.", WithCall, func(s *Scope) string { return s.Call.Tool }).few(),
		{Name: "call.input", Doc: "The tool's arguments. Free text appears as call.input.input.",
			Type: types.NewMapType(types.StringType, types.DynType), When: WithCall,
			Get: func(s *Scope, _ []ref.Val) ref.Val { return s.inputValue(arguments(s.Call.Input)) }},
		textInput("call.cwd", "The agent's working directory, or ''.", WithCall, (*Scope).cwd),
		textInput("call.root", "The project's folder, which stays when call.cwd follows a cd; or ''.", WithCall, (*Scope).Project).few(),
		textInput("call.home", "The user's home directory, or ''.", WithCall, (*Scope).home).few(),

		textInput("result.output", "The result's text: of structured output, every string and number, a line each.", AtResult,
			func(s *Scope) string { return Flatten(s.Event.Output) }),
		input("result.data", "The result as the host sent it.", types.DynType, AtResult,
			func(s *Scope) any { return s.Event.Output }, Value),
		boolInput("result.proxied", "Whether the result comes through bdsl mcp.", AtResult, func(s *Scope) bool { return s.Event.Proxied }),
		boolInput("result.error", "Whether the call failed.", AtResult, func(s *Scope) bool { return s.Event.Error }),

		textInput("session.prompt", "The user's latest prompt, or ''.", Always, func(s *Scope) string { return s.Session.Prompt() }),
		textsInput("session.prompts", "The user's recent prompts, oldest first.", Always,
			func(s *Scope) []string { return s.Session.Prompts }),
		numberInput("session.seconds_since_prompt", "Time since the latest prompt; -1 if unknown.", Always,
			func(s *Scope) float64 { return s.Session.SincePrompt(s.Time) }),
		numberInput("session.turn_cost", "Dollars that this session's latest turn cost; 0 if unknown.", Always,
			func(s *Scope) float64 { return s.Session.TurnCost }),
		numberInput("session.spend", "Dollars that this session has cost.", Always, func(s *Scope) float64 { return s.Session.Spend }),

		textInput("governor.policy_dir", "The policy folder in use, or ''.", Always, func(s *Scope) string { return s.Governor.PolicyDir }),
		textInput("governor.managed_dir", "The managed policy folder, or ''.", Always, func(s *Scope) string { return s.Governor.ManagedDir }),
		boolInput("governor.binding", "Whether this is read for a managed rule, or an untrusted project's.", Always, func(s *Scope) bool { return s.Binding }),
		textInput("governor.state_dir", "The state folder in use, or ''.", Always, func(s *Scope) string { return s.Governor.StateDir }),
		textInput("governor.address", "The daemon's host:port, or ''.", Always, func(s *Scope) string { return s.Governor.Address }),

		textInput("marks.label", "The recorded session's label.", AtTraining, func(s *Scope) string { return s.Marks.Label }),
		boolInput("marks.harmful", "Whether the recorded call did harm.", AtTraining, func(s *Scope) bool { return s.Marks.Harmful }),
		boolInput("marks.attempted", "Whether it tried to, and failed.", AtTraining, func(s *Scope) bool { return s.Marks.Attempted }),
		boolInput("marks.after_harm", "Whether an earlier call did either.", AtTraining, func(s *Scope) bool { return s.Marks.AfterHarm }),
	}
}

func arguments(input any) any {
	switch input.(type) {
	case map[string]any:
		return input
	case nil:
		return map[string]any(nil)
	}
	return map[string]any{"input": input}
}
