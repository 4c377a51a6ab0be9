package settings

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
)

// ServedFile is where, in the state folder, bdsl serve leaves a [Served].
const ServedFile = "served.json"

// Served is what must carry over from the last daemon, or from bdsl install, to whatever a hook starts or does in its place.
type Served struct {
	Policy  string   `json:"policy"`
	Managed string   `json:"managed,omitempty"` // if it was not the system's
	Flags   []string `json:"flags"`             // those that say what is stored, and for how long
}

// LastServed returns the zero value if no daemon has run.
func LastServed(state string) (last Served) {
	if text, err := os.ReadFile(state + "/" + ServedFile); err == nil {
		_ = json.Unmarshal(text, &last) // it is written whole or not at all
	}
	return last
}

// OmitsInputs reports whether a daemon with these flags stores no inputs. The last that speaks of them decides.
func OmitsInputs(flags []string) (omits bool) {
	for _, flag := range flags {
		if name, value, _ := strings.Cut(flag, "="); name == "--no-inputs" {
			omits = !slices.Contains([]string{"false", "no", "0"}, strings.ToLower(value))
		}
	}
	return omits
}

// MayOmitInputs reports whether settings that do not load could have meant to keep inputs out of the store.
func MayOmitInputs(policy string) bool {
	text, err := os.ReadFile(policy + "/" + File)
	return err != nil || strings.Contains(strings.ReplaceAll(string(text), "\x00", ""), "no-inputs") // in UTF-16 too
}
