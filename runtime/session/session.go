// Package session holds what a policy may remember of one conversation.
//
// A session's [State] changes only through [State.Apply], so storing each [Change] is enough to
// restore it exactly. No change holds a result: results leave only keyed hashes.
package session

import (
	"cmp"
	"slices"
	"time"

	"github.com/bdsl-lang/bdsl/stdlib/consent"
	"github.com/bdsl-lang/bdsl/stdlib/taint"
)

// Prompts beyond this many are forgotten, but for the values that they vouched for.
const keptPrompts = 8

// State is one session's past. Its zero value is a new session.
type State struct {
	Cwd, Home string // the latest that any event gave
	Root      string // the latest too, or else the first Cwd

	Parents  []string // the sessions whose legacies it has
	Prompts  []string
	Consent  Consent
	Counters map[string]int64
	Memories map[string]string
	History  History
	Taint    Taint
	Issued   map[uint64]bool // the placeholders that the agent has been given for secrets, hashed
	Drafts   []uint64        // the latest paths that it has written whole, hashed
	Routing  Routing
	TurnCost float64
	Spend    float64

	// Fault is an error met while handling a result. Nothing could be stopped then, so the next call answers for it.
	Fault string

	// Managed is the session as managed rules have read it; nil until they have read any of it.
	Managed *State

	promptTime time.Time
	readings   consent.Memo
	vocabulary *taint.Vocabulary // may be out of date
}

// A Change is what one event did to a session.
type Change struct {
	Inherited []Legacy `json:"inherited,omitempty"`

	Compacted bool   `json:"compacted,omitempty"`
	Woken     bool   `json:"woken,omitempty"` // by news, after which a call is worth making again
	Cwd       string `json:"cwd,omitempty"`
	Root      string `json:"root,omitempty"`
	Home      string `json:"home,omitempty"`

	Prompt  *string   `json:"prompt,omitempty"`
	Time    time.Time `json:"time,omitzero"`
	Trusted Hashes    `json:"trusted,omitempty"`

	Consent ConsentChange `json:"consent,omitzero"`

	Call    Run    `json:"call,omitzero"`
	Held    bool   `json:"held,omitempty"` // it was stopped in place of an ask, and counts when it is made again
	Drafted Hashes `json:"drafted,omitempty"`

	Approved string `json:"approved,omitempty"` // the rule whose ask the user said yes to

	Result  Outcome          `json:"result,omitzero"`
	Tainted []Tainted        `json:"tainted,omitempty"`
	Unread  bool             `json:"unread,omitempty"` // the result was too large to scan
	Issued  Hashes           `json:"issued,omitempty"`
	Counted map[string]int64 `json:"counted,omitempty"` // new values
	Fault   string           `json:"fault,omitempty"`

	Remembered map[string]string `json:"remembered,omitempty"`

	Routing *RoutingChange `json:"routing,omitempty"`
	USD     float64        `json:"usd,omitempty"`

	// Managed holds the parts that depend on the policy, as managed rules read the event.
	Managed *Change `json:"managed,omitempty"`
}

// Apply makes a change.
func (s *State) Apply(c *Change) {
	s.Cwd, s.Home = cmp.Or(c.Cwd, s.Cwd), cmp.Or(c.Home, s.Home)
	s.Root = cmp.Or(c.Root, s.Root, s.Cwd)
	for _, legacy := range c.Inherited {
		s.Inherit(legacy)
	}
	if s.Managed != nil || c.Managed != nil {
		s.applyManaged(c)
	}
	if c.Woken {
		s.History.forget()
	} else if c.Compacted {
		s.History.same.forget()
	}
	if c.Approved != "" {
		s.History.stalls.approve(c.Approved)
	}
	if c.Prompt != nil {
		s.Prompts = appendRecent(s.Prompts, *c.Prompt, keptPrompts)
		s.promptTime = c.Time
		s.History.forget()
		s.Taint.trust(c.Trusted)
	}
	s.hear(c)
	if c.Call != (Run{}) && !c.Held {
		s.History.call(c.Call)
		s.Fault = ""
	}
	for _, path := range c.Drafted {
		s.Drafts = appendRecent(s.Drafts, path, keptDrafts)
	}
	if c.Result != (Outcome{}) {
		s.History.result(c.Result)
	}
	for _, t := range c.Tainted {
		s.Taint.add(t)
	}
	s.Taint.Overflowed = s.Taint.Overflowed || c.Unread
	s.issue(c.Issued)
	for name, value := range c.Counted {
		put(&s.Counters, name, value)
	}
	for name, text := range c.Remembered {
		s.remember(name, text)
	}
	if c.Fault != "" {
		s.Fault = c.Fault
	}
	if c.Routing != nil {
		s.Routing.apply(c.Routing)
	}
	if c.USD > 0 {
		s.TurnCost = c.USD
		s.Spend += c.USD
	}
}

func (s *State) remember(name, text string) { put(&s.Memories, name, text) }

func (s *State) issue(placeholders Hashes) {
	for _, hash := range placeholders {
		put(&s.Issued, hash, true)
	}
}

// Prompt returns the latest prompt, or "".
func (s *State) Prompt() string {
	if len(s.Prompts) == 0 {
		return ""
	}
	return s.Prompts[len(s.Prompts)-1]
}

// Vocabulary returns the words that need no accounting for, which are worked out once for each prompt.
func (s *State) Vocabulary(scanner *taint.Scanner, common *taint.Common) *taint.Vocabulary {
	s.vocabulary = scanner.Vocabulary(s.vocabulary, s.Prompts, common)
	return s.vocabulary
}

// SincePrompt returns the seconds from the latest prompt to now, or -1 if either time is unknown.
func (s *State) SincePrompt(now time.Time) float64 {
	if s.promptTime.IsZero() || now.IsZero() {
		return -1
	}
	return max(0, now.Sub(s.promptTime).Seconds())
}

// Size estimates the bytes that s holds.
func (s *State) Size() int {
	size := 192*s.History.stalls.Alike.Calls.len() + 32*(s.Taint.count+len(s.Issued)) + 8*len(s.Drafts)
	for _, prompt := range s.Prompts {
		size += 4 * len(prompt) // with its readings
	}
	if s.Managed != nil {
		size += s.Managed.Size()
	}
	return size
}

func appendRecent[T any](items []T, item T, keep int) []T {
	if len(items) == keep {
		items = slices.Delete(items, 0, 1)
	}
	return append(items, item)
}

func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}
