package legacy

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bdsl-lang/bdsl/internal/wire"
)

type model struct {
	Name     string  `json:"name"`
	Provider string  `json:"provider"`
	Model    string  `json:"model"`
	Cost     float64 `json:"cost"`
}

func (s *Server) route(e *Event) {
	chosen, _, err := s.choose(e, e.Models, nil)
	if err != nil || chosen == nil {
		// On any other signal the plugin keeps its model. With none, it would hold the prompt until its timeout.
		s.signals.send(e.ID, wire.Proceed, object{})
		return
	}
	s.signals.send(e.ID, "route", chosen)
}

// escalate answers in the acknowledgement itself. Models are known by their rank in cost, from 1.
func (s *Server) escalate(e *Event) (object, error) {
	ladder := slices.SortedStableFunc(slices.Values(e.Models), func(a, b model) int { return cmp.Compare(a.Cost, b.Cost) })
	tried := []string{} // even an empty list lets the policy stop
	for _, rank := range e.Tried {
		if rank < 1 || rank > len(ladder) {
			return nil, fmt.Errorf("tried has rank %d, and there are %d models", rank, len(ladder))
		}
		tried = append(tried, ladder[rank-1].Model)
	}
	chosen, index, err := s.choose(e, ladder, tried)
	if err != nil {
		return nil, err
	} else if chosen == nil {
		return object{"stop": true}, nil
	}
	chosen["tier_index"] = index + 1
	return object{"route": chosen}, nil
}

// choose returns the engine's choice, if it makes one, and its index in models.
func (s *Server) choose(e *Event, models []model, tried []string) (chosen object, index int, err error) {
	request := e.translate(wire.Route)
	request.Tried = tried
	for _, m := range models {
		request.Models = append(request.Models, wire.Candidate{Provider: m.Provider, Model: m.Model, Cost: &m.Cost})
	}
	reply, err := s.handle(request)
	if err != nil || reply.Model == "" {
		return nil, 0, err
	}
	chosen = object{"model": reply.Model, "provider": reply.Provider, "name": reply.Model}
	if index = slices.IndexFunc(models, func(m model) bool { return m.Model == reply.Model && m.Provider == reply.Provider }); index >= 0 {
		chosen["name"] = cmp.Or(models[index].Name, reply.Model)
	}
	return chosen, index, nil
}
