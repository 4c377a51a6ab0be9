package load

import (
	"cmp"
	"fmt"
	"time"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/lang"
)

// Where the live policy came from.
const (
	FromFolder   = "folder"
	FromLastGood = "last-good"
	FromShipped  = "shipped"
)

// A Status says which policy is live, and how a folder's latest state loaded.
type Status struct {
	Dir         string           `json:"dir,omitempty"` // unless it is the user's
	Policy      string           `json:"policy"`
	Serving     string           `json:"serving"`
	Loaded      time.Time        `json:"loaded"`
	Error       string           `json:"error,omitempty"`
	Diagnostics lang.Diagnostics `json:"diagnostics,omitempty"`
	Empty       []string         `json:"empty,omitempty"` // files that were saved empty, and keep their text

	// FailingTests were not broken by an edit, as far as is known, and so do not keep the folder from serving.
	FailingTests []string `json:"failing_tests,omitempty"`

	Managed *Status `json:"managed,omitempty"`
}

// Notice returns what the user must hear, since some of what was written is not in force, or "".
func (s *Status) Notice() string {
	own := s.notice("your policy", "run bdsl check")
	if s.Managed == nil {
		return own
	}
	return cmp.Or(s.Managed.notice("the managed policy", "tell whoever looks after "+s.Managed.Dir), own)
}

// Warning returns the notice or, failing that, word of a test that fails although the folder serves.
func (s *Status) Warning() string {
	if notice := s.Notice(); notice != "" || len(s.FailingTests) == 0 {
		return notice
	}
	return fmt.Sprintf("your policy is in force, but fails a test (%s); run bdsl test", s.FailingTests[0])
}

func (s *Status) notice(whose, remedy string) string {
	switch s.Serving {
	case FromLastGood:
		return fmt.Sprintf("%s does not load (%s), so its last good version is in force; %s", whose, s.Error, remedy)
	case FromShipped:
		return fmt.Sprintf("%s does not load (%s), so every call that does more than read gets an ask; %s", whose, s.Error, remedy)
	}
	return s.warning(compiler.NotLoaded, compiler.Managed)
}

// warning returns the first diagnostic that has one of these codes, or "".
func (s *Status) warning(codes ...string) string {
	for _, d := range s.Diagnostics {
		for _, code := range codes {
			if d.Code == code {
				return d.Message
			}
		}
	}
	return ""
}
