package relay

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/internal/wire/wirejson"
)

const (
	// handoverLife allows for a user who takes their time over the host's question.
	handoverLife = 10 * time.Minute
	// justNow is how old a handover may be if nothing shows that it comes from the proxy's own client.
	justNow = 5 * time.Second
)

// A Handover tells `bdsl mcp` that a host's hook has decided a call which is on its way there.
// It is a file in the state folder, so that it needs no daemon, and holds only a hash of the call's input.
type Handover struct {
	Session, ID, Tool, Agent, Cwd, Root string

	Host  string // the id of the process that ran the hook
	Asked bool
	Time  time.Time
}

// An Arrival is a call that has come to a proxy.
type Arrival struct {
	Server, Tool string // as the proxy names them
	Input        json.RawMessage
	ID           string // the host's, if it sent one
	Client       string // the id of its process
}

// standsFor must not take another client's call for this one, which would be judged by that session, and taint it.
func (h *Handover) standsFor(call Arrival) bool {
	switch {
	case call.ID != "":
		return h.ID == call.ID
	case h.Host == call.Client:
		return strings.HasSuffix(plainly(h.Tool), plainly("__"+call.Tool))
	}
	// A hook may have been run through a shell. But a question that may be another host's approves nothing.
	return !h.Asked && time.Since(h.Time) < justNow && plainly(h.Tool) == plainly(MCPName(call.Server, call.Tool))
}

func handovers(state string) string { return filepath.Join(state, "handovers") }

// ExpectHandovers has hooks leave them. Until a proxy has run, none does.
func ExpectHandovers(state string) { _ = os.MkdirAll(handovers(state), 0o700) }

// mayReachProxy gives an id to a call that a proxy may see next.
func (r *Relay) mayReachProxy(call *wire.Event) bool {
	if call.Type != wire.Call || call.Proxied || !strings.HasPrefix(call.Tool, "mcp__") || r.settings.Shadow {
		return false
	} else if _, err := os.Stat(handovers(r.state)); err != nil {
		return false
	}
	call.ID = cmp.Or(call.ID, rand.Text())
	return true
}

// handOver may fail, and then the proxy decides the call as one of its own.
func (r *Relay) handOver(call *wire.Event, verdict Reply) {
	if verdict.Action == wire.Block {
		return
	}
	liveHandovers(r.state)
	text, _ := json.Marshal(Handover{call.Session, call.ID, call.Tool, call.Agent, call.Cwd, call.Root, r.Parent, verdict.Action == wire.Ask, time.Now()})
	_ = os.WriteFile(filepath.Join(handovers(r.state), fmt.Sprint(hashOf(call.Input), "-", time.Now().UnixNano())), text, 0o600)
}

// TakeHandover returns the latest for a call, or nil.
func TakeHandover(state string, call Arrival) *Handover {
	var decoded any
	if wirejson.Read(call.Input, &decoded) != nil {
		return nil
	}
	hash := hashOf(decoded)
	for _, name := range slices.Backward(liveHandovers(state)) {
		if !strings.HasPrefix(name, hash) {
			continue
		}
		var h Handover
		path := filepath.Join(handovers(state), name)
		text, _ := os.ReadFile(path)
		if json.Unmarshal(text, &h) == nil && h.standsFor(call) && os.Remove(path) == nil {
			return &h
		}
	}
	return nil
}

// liveHandovers removes those of the calls that never came to a proxy, and returns the names of the rest.
func liveHandovers(state string) (names []string) {
	entries, _ := os.ReadDir(handovers(state))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) < handoverLife {
			names = append(names, entry.Name())
		} else {
			_ = os.Remove(filepath.Join(handovers(state), entry.Name()))
		}
	}
	return names
}

func hashOf(input any) string {
	text, _ := wirejson.Marshal(input)
	return fmt.Sprintf("%.16x", sha256.Sum256(text))
}

// plainly spells a name as the strictest of hosts would.
func plainly(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return '_'
	}, name)
}
