package legacy

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// Schema marks each line of the reference's observations.jsonl.
const Schema = "credence-pi/v1"

// approvalBelief stands for the one belief that the reference's answers teach.
const approvalBelief = "wanted"

type observation struct {
	Type         string `json:"event_type"`
	ID           string `json:"event_id"`
	InResponseTo string `json:"in_response_to"`
	Features     map[string]string
	Response     string
	Model        string
	Success      bool
	Human        *bool
}

// ReadObservations returns what the reference learns from its log, and how many lines could not be read.
// Keys come from event ids, so a log that has grown can be imported again.
func ReadObservations(text []byte, policy *policy.Policy) (evidence []engine.Evidence, skipped int) {
	proposals := map[string]map[string]string{}
	weigh := outcomeWeigher(policy)
	for line := range bytes.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		var entry struct {
			Schema   string
			Received time.Time `json:"received_at"`
			Event    observation
		}
		if json.Unmarshal(line, &entry) != nil || entry.Schema != Schema {
			skipped++
			continue
		}
		learn := func(id string, tally engine.Tally) {
			evidence = append(evidence, engine.Evidence{Key: "credence-pi/" + id + "/" + tally.Belief, Time: entry.Received, Tally: tally})
		}
		switch e := entry.Event; {
		case e.Type == "tool-proposed":
			proposals[e.ID] = e.Features
		case e.Type == "user-responded" && e.Response == "yes" && proposals[e.InResponseTo] != nil:
			learn(e.InResponseTo, engine.Tally{Belief: approvalBelief, Context: proposals[e.InResponseTo], Yes: 1})
		case e.Type == "user-responded" && e.Response == "no" && proposals[e.InResponseTo] != nil:
			learn(e.InResponseTo, engine.Tally{Belief: approvalBelief, Context: proposals[e.InResponseTo], No: 1})
		case e.Type == "route-outcome":
			tallies := weigh(e)
			if len(tallies) == 0 {
				skipped++
			}
			for _, tally := range tallies {
				learn(e.ID, tally)
			}
		}
	}
	return evidence, skipped
}

// outcomeWeigher plays outcomes to an engine of its own, since what a tool's success says of a model is for the policy to judge.
func outcomeWeigher(policy *policy.Policy) func(observation) []engine.Tally {
	taught := map[string]engine.Tally{}
	scratch := engine.New(policy, engine.Options{Observe: func(record *engine.Record) {
		for _, evidence := range record.Evidence {
			taught[evidence.Belief] = evidence.Tally
		}
	}})
	return func(o observation) []engine.Tally {
		clear(taught)
		// In shadow, the model that answered is the one named, whichever the router would pick.
		events := []wire.Event{{Type: wire.Route, Shadow: true, Model: o.Model, Features: o.Features}, {Type: wire.Result, Error: !o.Success}}
		if o.Human != nil {
			events = append(events, wire.Event{Type: wire.Outcome, Correct: o.Human})
		}
		for _, event := range append(events, wire.Event{Type: wire.End}) {
			event.Session, event.ID, event.Secondhand = "import", o.ID, true
			_, _ = scratch.Handle(&event) // what is refused teaches nothing
		}
		return slices.Collect(maps.Values(taught))
	}
}
