package legacy

import (
	"bytes"
	"encoding/json"
	"time"

	"github.com/bdsl-lang/bdsl/internal/engine"
)

// Schema marks each line of the reference's observations.jsonl.
const Schema = "credence-pi/v1"

// The shipped beliefs that stand for the reference's.
const (
	approvalBelief = "wanted"
	routingBelief  = "correct"
)

// ReadObservations returns what the reference learns from its log, and how many lines it would skip.
// Keys come from event ids, so a log that has grown can be imported again.
func ReadObservations(text []byte) (evidence []engine.Evidence, skipped int) {
	proposals := map[string]map[string]string{}
	for line := range bytes.Lines(text) {
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		var entry struct {
			Schema   string
			Received time.Time `json:"received_at"`
			Event    struct {
				Type         string `json:"event_type"`
				ID           string `json:"event_id"`
				InResponseTo string `json:"in_response_to"`
				Features     map[string]string
				Response     string
				Model        string
				Human        *bool
			}
		}
		if json.Unmarshal(line, &entry) != nil || entry.Schema != Schema {
			skipped++
			continue
		}
		learn := func(id string, tally engine.Tally, yes bool) {
			if tally.No = 1; yes {
				tally.Yes, tally.No = 1, 0
			}
			evidence = append(evidence, engine.Evidence{Key: "credence-pi/" + id, Time: entry.Received, Tally: tally})
		}
		switch e := entry.Event; {
		case e.Type == "tool-proposed":
			proposals[e.ID] = e.Features
		case e.Type == "user-responded" && (e.Response == "yes" || e.Response == "no") && proposals[e.InResponseTo] != nil:
			learn(e.InResponseTo, engine.Tally{Belief: approvalBelief, Context: proposals[e.InResponseTo]}, e.Response == "yes")
		case e.Type == "route-outcome" && e.Human != nil:
			learn(e.ID, engine.Tally{Belief: routingBelief, Subject: e.Model, Context: e.Features}, *e.Human)
		}
	}
	return evidence, skipped
}
