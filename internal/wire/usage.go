package wire

// Quantities returns the fields of a usage event that say how much a turn used.
func Quantities() []string {
	return []string{"usd", "seconds", "input_tokens", "output_tokens", "cache_read", "cache_write"}
}

// Used returns one of [Quantities], and whether the event reports it. If any tokens were counted, a count of 0 is true.
func (e *Event) Used(quantity string) (amount float64, reported bool) {
	counted := e.InputTokens != 0 || e.OutputTokens != 0 || e.CacheRead != 0 || e.CacheWrite != 0
	switch quantity {
	case "usd":
		return e.USD, e.USD != 0
	case "seconds":
		return e.Seconds, e.Seconds != 0
	case "input_tokens":
		return float64(e.InputTokens), counted
	case "output_tokens":
		return float64(e.OutputTokens), counted
	case "cache_read":
		return float64(e.CacheRead), counted
	case "cache_write":
		return float64(e.CacheWrite), counted
	}
	return 0, false
}
