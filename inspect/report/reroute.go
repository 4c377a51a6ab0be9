package report

import (
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
)

// A reroute is a prompt that went to another model than the host's, and waits for its tokens.
type reroute struct {
	routing  *Routing
	from, to wire.Candidate
}

// compare adds a route's saving if typical costs give it. If prices do, it returns what is needed to add it later.
func compare(routing *Routing, route *engine.Record) *reroute {
	models := route.Event.Models
	find := func(name string) int {
		return slices.IndexFunc(models, func(c wire.Candidate) bool { return name == c.Model || name == c.Provider+"/"+c.Model })
	}
	own, chosen := find(route.Event.Model), find(route.Reply.Model)
	if own < 0 || chosen < 0 {
		return nil
	}
	switch from, to := models[own], models[chosen]; {
	case from.Price != nil && to.Price != nil:
		routing.Compared++
		return &reroute{routing, from, to}
	case from.Cost != nil && to.Cost != nil:
		routing.Compared++
		routing.EstimatedSavedUSD += *from.Cost - *to.Cost
	}
	return nil
}

// add prices a turn's tokens by both models. Those of a third, such as a subagent's, were not routed.
func (r *reroute) add(usage *wire.Event) {
	if r != nil && (strings.Contains(usage.Model, r.from.Model) || strings.Contains(usage.Model, r.to.Model)) {
		r.routing.EstimatedSavedUSD += bill(r.from.Price, usage) - bill(r.to.Price, usage)
	}
}

func bill(p *wire.Price, usage *wire.Event) float64 {
	return (p.Input*float64(usage.InputTokens) + p.Output*float64(usage.OutputTokens) +
		p.CacheRead*float64(usage.CacheRead) + p.CacheWrite*float64(usage.CacheWrite)) / 1e6
}
