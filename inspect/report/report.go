// Package report sums up a log: spend, stops, answers and routing.
//
// It reads the log once. What it remembers on the way is a few bytes for each session, stop, route
// and answer, and nothing for the calls that proceeded, which are nearly all of them.
package report

import "time"

// A Report covers some span of the log. Money is in dollars.
type Report struct {
	Events   int            `json:"events"`
	ByType   map[string]int `json:"events_by_type"`
	Sessions int            `json:"sessions"`
	First    time.Time      `json:"first,omitzero"`
	Last     time.Time      `json:"last,omitzero"`

	Spend        Spend             `json:"spend"`
	SpendByModel map[string]*Spend `json:"spend_by_model"`

	// What a host in shadow mode did not enforce is never added to the other verdicts.
	Enforced Verdicts `json:"enforced"`
	Shadow   Verdicts `json:"shadow"`

	// RulesInShadow counts the calls whose verdict each would have changed, by the action that they would have got.
	RulesInShadow map[string]map[string]int `json:"rules_in_shadow,omitempty"`

	// Decisions counts the actions of each named decision.
	Decisions map[string]map[string]int `json:"decisions"`
}

// Spend is what hosts said that their turns used.
type Spend struct {
	USD         float64 `json:"usd"`
	Turns       int     `json:"turns"`
	PricedTurns int     `json:"priced_turns"`
	Tokens      int     `json:"tokens"`
}

// PerTurn returns the average cost of the turns that had a price.
func (s Spend) PerTurn() float64 { return s.USD / float64(max(1, s.PricedTurns)) }

// Verdicts is what was decided about calls and prompts, and what the user said of it.
type Verdicts struct {
	Calls   int `json:"calls"`
	Proceed int `json:"proceed"`
	Ask     int `json:"ask"`
	Block   int `json:"block"`

	Stops       []*Stops `json:"stops"` // the most frequent first
	AllowedOnce int      `json:"allowed_once"`
	// Unprompted counts answers about anything else, such as a call that proceeded.
	Unprompted   Answers  `json:"unprompted"`
	RefusedTools []string `json:"refused_tools"` // of the stops that the user upheld, sorted

	Routing Routing `json:"routing"`

	// WasteBlocks are the blocks for waste that the user did not overturn.
	// EstimatedSavedUSD takes each to have saved one average turn.
	WasteBlocks       int     `json:"waste_blocks"`
	EstimatedSavedUSD float64 `json:"estimated_saved_usd"`
}

// Stops are the calls that got one verdict for one cause.
type Stops struct {
	Action string `json:"action"`
	Cause  string `json:"cause"`
	Rule   string `json:"rule,omitempty"`
	Count  int    `json:"count"`
	Answers

	standing int // neither approved nor allowed
}

// Answers counts the user's last word on each call.
type Answers struct {
	Approved int `json:"approved"`
	Refused  int `json:"refused"`
}

// Routing is where prompts were sent.
type Routing struct {
	Prompts int                `json:"prompts"`
	Models  map[string]*Routed `json:"models"`

	// Compared counts the prompts that priced both the host's model and the chosen one. EstimatedSavedUSD
	// sums the differences, for the tokens used or else a typical turn; it is negative if the chosen were dearer.
	Compared          int     `json:"compared"`
	EstimatedSavedUSD float64 `json:"estimated_saved_usd"`
}

// Routed is how often a model was chosen, and how its answers were judged.
type Routed struct {
	Chosen int `json:"chosen"`
	Right  int `json:"right"`
	Wrong  int `json:"wrong"`
}
