package pipe

import (
	"cmp"
	"os"
	"strconv"
	"time"

	"github.com/bdsl-lang/bdsl/internal/dirs"
	"github.com/bdsl-lang/bdsl/internal/reach"
	"github.com/bdsl-lang/bdsl/internal/wire/caller"
)

// A Request is one run of the hook, as far as it is known without the settings.
type Request struct {
	caller.Hook
	State   string
	Input   []byte
	Flagged bool          // Config comes from the command line, and not from the environment
	Waited  time.Duration // see [Options]

	// Pending is set if the input has been sent already. The daemon may be deciding it, and must not be asked again.
	Pending *Exchange
}

// NewRequest describes this process.
func NewRequest(options Options, input []byte) *Request {
	r := &Request{
		Hook:  caller.Hook{Client: caller.ThisClient(), Format: options.Format, Event: options.Event, Config: reach.Absolute(cmp.Or(options.Policy, dirs.Policy()))},
		State: reach.Absolute(options.State), Input: input, Flagged: options.Policy != "", Waited: options.Waited,
	}
	if r.Flagged || os.Getenv("BDSL_POLICY") != "" {
		r.Policy = r.Config
	}
	if r.Host = options.Host; r.Format != "event" {
		r.Host = r.Format
	}
	r.Home, _ = os.UserHomeDir()
	r.Dir, _ = os.Getwd()
	r.Program, _ = os.Executable()
	for _, word := range os.Args {
		r.Command += word + " "
	}
	r.Parent = strconv.Itoa(os.Getppid())
	r.Project, r.Copilot, r.Managed = os.Getenv("CLAUDE_PROJECT_DIR"), os.Getenv("COPILOT_HOME"), os.Getenv("BDSL_MANAGED")
	return r
}

// Post begins to send the input, which the daemon is to refuse if it comes to it only after expires.
func (r *Request) Post(expires time.Time) (*Exchange, error) {
	r.Expires = expires
	return r.Begin("POST /v1/hooks/"+r.Format, r.Input, expires)
}
