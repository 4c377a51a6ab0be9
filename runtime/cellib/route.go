package cellib

import (
	"cmp"

	"github.com/bdsl-lang/bdsl/internal/wire"
)

// A Route is the model being rated for a prompt.
type Route struct {
	wire.Candidate
	Position int // in the roster
}

func routeInputs() []Input {
	model := func(name, doc string, get func(*Route) float64) Input {
		return numberInput(name, doc, AtRoute, func(s *Scope) float64 { return get(s.Route) })
	}
	price := func(kind string, get func(*wire.Price) float64) Input {
		return model("model."+kind+"_price", "Dollars for a million such tokens; 0 if unknown.", func(r *Route) float64 {
			return get(cmp.Or(r.Price, &wire.Price{}))
		})
	}
	return []Input{
		textInput("route.prompt", "The prompt to route.", AtRoute, func(s *Scope) string { return s.Event.Prompt }),
		numberInput("route.images", "How many images come with the prompt.", AtRoute, func(s *Scope) float64 { return float64(s.Event.Images) }),
		numberInput("route.context_tokens", "The size of the conversation so far; 0 if unknown.", AtRoute,
			func(s *Scope) float64 { return float64(s.Event.ContextTokens) }),
		textsInput("route.tried", "The models that have already failed this prompt.", AtRoute, func(s *Scope) []string { return s.Event.Tried }),
		boolInput("route.may_stop", "Whether the event has a list of models tried, even an empty one.", AtRoute,
			func(s *Scope) bool { return s.Event.Tried != nil }),
		textInput("route.current", "The model that the conversation has been using, or ''.", AtRoute,
			func(s *Scope) string { return cmp.Or(s.Event.Model, s.Session.Routing.Latest.Model) }),

		textInput("model.name", "The model being rated.", AtRoute, func(s *Scope) string { return s.Route.Model }),
		textInput("model.provider", "Its provider, or ''.", AtRoute, func(s *Scope) string { return s.Route.Provider }),
		model("model.position", "Its place in the roster, from 0.", func(r *Route) float64 { return float64(r.Position) }),
		model("model.cost", "Dollars for a typical turn, as the roster says; 0 if unknown.", func(r *Route) float64 { return *cmp.Or(r.Cost, new(0.0)) }),
		model("model.context_window", "The tokens that it can hold; 0 if unknown.", func(r *Route) float64 { return float64(r.ContextWindow) }),
		boolInput("model.vision", "False if it is known not to read images.", AtRoute, func(s *Scope) bool { return *cmp.Or(s.Route.Vision, new(true)) }),
		price("input", func(p *wire.Price) float64 { return p.Input }),
		price("output", func(p *wire.Price) float64 { return p.Output }),
		price("cache_read", func(p *wire.Price) float64 { return p.CacheRead }),
		price("cache_write", func(p *wire.Price) float64 { return p.CacheWrite }),
	}
}
