package settings

import (
	"maps"
	"slices"

	"github.com/bdsl-lang/bdsl/internal/wire"
)

// ApplyPrices lays the user's prices over the host's. For a host that lists no models, they are the roster.
func (s *Settings) ApplyPrices(event *wire.Event) {
	switch event.Type {
	case wire.Route:
		if event.Models == nil {
			for _, name := range slices.Sorted(maps.Keys(s.Prices)) {
				event.Models = append(event.Models, wire.Candidate{Model: name})
			}
		}
		for i, candidate := range event.Models {
			if price, ok := s.Prices[candidate.Model]; ok {
				event.Models[i].Price = &price
			}
		}
	case wire.Usage:
		if event.USD == 0 {
			event.USD = max(cost(event, s.Prices[event.Model]), s.leastCost(event))
		}
	}
}

// leastCost is by the managed prices. A model that they do not list counts as the dearest, so none is a way round a cap.
func (s *Settings) leastCost(usage *wire.Event) (usd float64) {
	if price, listed := s.ManagedPrices[usage.Model]; listed {
		return max(0, cost(usage, price))
	}
	for _, price := range s.ManagedPrices {
		usd = max(usd, cost(usage, price))
	}
	return usd
}

func cost(usage *wire.Event, price wire.Price) float64 {
	return (price.Input*float64(usage.InputTokens) + price.Output*float64(usage.OutputTokens) +
		price.CacheRead*float64(usage.CacheRead) + price.CacheWrite*float64(usage.CacheWrite)) / 1e6
}
