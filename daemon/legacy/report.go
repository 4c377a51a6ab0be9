package legacy

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/store"
)

// A Report is what GET /report returns. It covers all that ever came to /sensor.
type Report struct {
	Events   int            `json:"total_events"`
	Sessions int            `json:"sessions"`
	First    *time.Time     `json:"first_at"`
	Last     *time.Time     `json:"last_at"`
	ByType   map[string]int `json:"events_by_type"`

	USD         float64 `json:"total_usd"`
	Turns       int     `json:"turns"`
	PricedTurns int     `json:"priced_turns"`
	Tokens      float64 `json:"total_tokens"`
	USDPerTurn  float64 `json:"avg_usd_per_turn"`

	Proposed  int `json:"tool_calls_proposed"`
	Completed int `json:"completed"`
	Proceeds  int `json:"decided_proceed"`
	Asks      int `json:"decided_ask"`
	Blocks    int `json:"decided_block"`
	Prevented int `json:"prevented_calls"`

	Asked       int      `json:"asked"`
	Approved    int      `json:"approved"`
	Denied      int      `json:"denied"`
	TimedOut    int      `json:"timed_out"`
	DeniedTools []string `json:"denied_tools"`

	WouldBlock           int `json:"would_block_calls"`
	WouldAsk             int `json:"would_ask_calls"`
	WouldBlockWaste      int `json:"would_block_likely_waste"`
	WouldBlockLegitimate int `json:"would_block_candidate_legitimate"`

	PreventedUSD      float64 `json:"estimated_prevented_usd"`
	CounterfactualUSD float64 `json:"estimated_counterfactual_usd"`
}

const (
	noteName  = "sensor-report"
	saveDelay = 2 * time.Second
	maxTools  = 100
	maxRecent = 4096 // entries in each table about recent calls
)

// totals are kept as events come. The journal cannot give them: it holds neither timeouts nor
// shadow verdicts, which are no events of the engine's, and its records expire.
type totals struct {
	store *store.Store

	mu      sync.Mutex
	sums    Report
	saving  *time.Timer
	calls   map[string]map[uint64]bool // by session, the calls since one that may have changed something
	repeats map[string]bool            // by event id
}

func loadTotals(s *store.Store) *totals {
	t := &totals{store: s, sums: Report{ByType: map[string]int{}, DeniedTools: []string{}}, calls: map[string]map[uint64]bool{}, repeats: map[string]bool{}}
	if note, err := s.Note(noteName); err == nil && note != nil {
		_ = json.Unmarshal(note, &t.sums)
	}
	return t
}

func (t *totals) update(change func(*Report)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change(&t.sums)
	if t.saving == nil {
		t.saving = time.AfterFunc(saveDelay, func() { _ = t.save() }) // the store reports its own failures
	}
}

func (t *totals) save() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.saving == nil {
		return nil
	}
	t.saving.Stop()
	t.saving = nil
	note, err := json.Marshal(t.sums)
	if err != nil {
		return err
	}
	return t.store.SetNote(noteName, note)
}

func (t *totals) received(e *Event) {
	t.update(func(r *Report) {
		if r.Last = new(time.Now().UTC()); r.First == nil {
			r.First = r.Last
		}
		r.Events++
		r.ByType[knownType(e.Type)]++
		if e.Session != "" && t.join(e.Session) {
			r.Sessions++
		}
		switch e.Type + " " + e.Response + e.Effector {
		case "tool-proposed ":
			r.Proposed++
			t.noteRepeat(e)
		case "tool-completed ":
			r.Completed++
		case "turn-cost ":
			r.Turns, r.Tokens = r.Turns+1, r.Tokens+e.TotalTokens
			if e.USD != nil {
				r.PricedTurns, r.USD = r.PricedTurns+1, r.USD+*e.USD
			}
		case "user-responded yes":
			r.Approved++
		case "user-responded no":
			r.Denied++
		case "user-responded timeout":
			r.TimedOut++
		case "counterfactual-decision ask":
			r.WouldAsk++
		case "counterfactual-decision block":
			if r.WouldBlock++; t.repeats[e.InResponseTo] {
				r.WouldBlockWaste++
			}
		}
	})
}

// knownType keeps a client's own text, which may hold a secret, out of the report.
func knownType(name string) string {
	switch name {
	case "tool-proposed", "user-responded", "tool-completed", "turn-cost", "route-request", "escalate-request", "governance-latency", "counterfactual-decision":
		return name
	}
	return "other"
}

// join reports whether a session is new.
func (t *totals) join(session string) bool {
	if t.calls[session] != nil {
		return false
	}
	makeRoom(t.calls)
	t.calls[session] = map[uint64]bool{}
	_, err := t.store.Latest(store.Filter{Session: session})
	return errors.Is(err, store.ErrNoRecord)
}

// noteRepeat applies the report's own definition of likely waste: a repeat with no write, edit or shell call between.
func (t *totals) noteRepeat(e *Event) {
	earlier := t.calls[e.Session]
	if earlier == nil {
		return
	}
	call := xxhash.Sum64String(fmt.Sprint(e.Call))
	// Calls whose input was withheld all look the same.
	if earlier[call] && (e.Call.Input != nil || e.Features["recent-identical-call-count"] != "ident-0") {
		makeRoom(t.repeats)
		t.repeats[e.ID] = true
	}
	if makeRoom(earlier); slices.Contains([]string{"write", "edit", "apply_patch", "bash", "exec", "process"}, e.Features["tool-name"]) {
		clear(earlier)
	}
	earlier[call] = true
}

func makeRoom[K comparable, V any](table map[K]V) {
	if len(table) >= maxRecent {
		clear(table)
	}
}

func (t *totals) decided(action string) {
	t.update(func(r *Report) {
		switch action {
		case wire.Proceed:
			r.Proceeds++
		case wire.Ask:
			r.Asks++
		case wire.Block:
			r.Blocks++
		}
	})
}

func (t *totals) denied(tool string) {
	t.update(func(r *Report) {
		if i, found := slices.BinarySearch(r.DeniedTools, tool); !found && len(r.DeniedTools) < maxTools {
			r.DeniedTools = slices.Insert(r.DeniedTools, i, tool)
		}
	})
}

// Report returns the totals so far.
func (s *Server) Report() Report {
	s.totals.mu.Lock()
	defer s.totals.mu.Unlock()
	r := s.totals.sums
	r.ByType, r.DeniedTools = maps.Clone(r.ByType), slices.Clone(r.DeniedTools)
	r.Asked, r.Prevented = r.Approved+r.Denied+r.TimedOut, max(0, r.Blocks-r.WouldBlock)
	r.WouldBlockLegitimate = r.WouldBlock - r.WouldBlockWaste
	r.USDPerTurn = r.USD / float64(max(1, r.PricedTurns))
	r.PreventedUSD, r.CounterfactualUSD = float64(r.Prevented)*r.USDPerTurn, float64(r.WouldBlock)*r.USDPerTurn
	return r
}
