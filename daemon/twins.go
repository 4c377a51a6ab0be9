package daemon

import (
	"crypto/sha256"
	"slices"
	"sync"
	"time"

	"github.com/bdsl-lang/bdsl/internal/wire/caller"
)

const (
	// twinWindow is how long after one hook a host may run the next for the same event.
	twinWindow = 5 * time.Second
	maxTwins   = 32
)

// twins has an event decided once, though a host gives it to a hook in each of the user's, the project's and
// the machine's settings. Many events have no id, so a twin is known by its bytes, from another command line.
type twins struct {
	mu     sync.Mutex
	recent []*hookEvent // oldest first
}

type hookEvent struct {
	sender   caller.Hook // with all that the answer depends on, so that one hook's settings never answer for another's
	input    [sha256.Size]byte
	came     time.Time
	commands []string // the hooks that have brought it
	answer   func() (any, error)
}

func (t *twins) answer(hook caller.Hook, input []byte, decide func() (any, error)) (any, error) {
	// Only one copy of an adapter runs, so there an equal event is a new one, whichever way it comes.
	if hook.Format == "event" {
		return decide()
	}
	command := hook.Command
	hook.Command, hook.Parent, hook.Program, hook.Policy, hook.Expires = "", "", "", "", time.Time{}
	sum := sha256.Sum256(input)

	t.mu.Lock()
	t.recent = slices.DeleteFunc(t.recent, func(e *hookEvent) bool { return time.Since(e.came) > twinWindow })
	var event *hookEvent
	for _, earlier := range slices.Backward(t.recent) {
		if earlier.input == sum && earlier.sender == hook {
			event = earlier
			break
		}
	}
	if event == nil || slices.Contains(event.commands, command) {
		event = &hookEvent{sender: hook, input: sum, came: time.Now(), answer: sync.OnceValues(decide)}
		t.recent = append(t.recent[max(0, len(t.recent)+1-maxTwins):], event)
	}
	event.commands = append(event.commands, command)
	t.mu.Unlock()
	return event.answer()
}
