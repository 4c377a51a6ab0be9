package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// A period is a duration that may be given in days.
type period time.Duration

func (p *period) UnmarshalText(text []byte) error {
	duration, err := time.ParseDuration(string(text))
	if days, ok := strings.CutSuffix(string(text), "d"); ok {
		var count uint64
		count, err = strconv.ParseUint(days, 10, 16)
		duration = time.Duration(count) * 24 * time.Hour
	}
	if err != nil || duration < 0 {
		return fmt.Errorf("want a period such as 12h or 30d, not %q", text)
	}
	*p = period(duration)
	return nil
}
