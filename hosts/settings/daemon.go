package settings

import (
	"fmt"
	"strings"
)

// Daemon is the part of the settings that is for the daemon, and so for no one host.
type Daemon struct {
	Audit bool              `json:"audit"`
	OTel  map[string]string `json:"otel"` // OpenTelemetry's standard variables
	Fleet string            `json:"fleet"`
}

// OTelPrefix begins the name of each of OpenTelemetry's variables.
const OTelPrefix = "OTEL_"

func (d Daemon) check() error {
	for name := range d.OTel {
		if !strings.HasPrefix(name, OTelPrefix) {
			return fmt.Errorf("otel takes only variables that begin with %s, not %q", OTelPrefix, name)
		}
	}
	return nil
}
