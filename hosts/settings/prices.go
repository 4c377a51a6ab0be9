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
		if price, ok := s.Prices[event.Model]; ok && event.USD == 0 {
			event.USD = (price.Input*float64(event.InputTokens) + price.Output*float64(event.OutputTokens) +
				price.CacheRead*float64(event.CacheRead) + price.CacheWrite*float64(event.CacheWrite)) / 1e6
		}
	}
}
