package mcp

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/bdsl-lang/bdsl/hosts"
	"github.com/bdsl-lang/bdsl/hosts/hook/pipe"
	"github.com/bdsl-lang/bdsl/hosts/relay"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
)

// A proxy sees no prompts. After a pause this long it takes one to have come, so that a call is no repeat of those before.
const newTurnAfter = time.Minute

// A governor has events decided as a hook does.
type governor struct {
	state   string
	decider func(event []byte) (reply []byte, _ error)
	client  process
	session string // shared by the client's proxies

	begun    atomic.Bool            // the session has had an event
	hooked   atomic.Pointer[string] // the host's own session, if its hook passed the latest call on
	lastCall time.Time
}

func newGovernor(session string, options pipe.Options) *governor {
	relay.ExpectHandovers(options.State)
	client := clientProcess()
	return &governor{
		state: options.State, client: client, session: cmp.Or(session, Name+"-"+client.identity()),
		decider: func(event []byte) ([]byte, error) { return hosts.Ask(options, event) },
	}
}

// A call is the event for a call of a tool.
type call struct {
	wire.Event
	approved bool   // when the host's hook asked
	reason   string // for its latest stop
}

// newCall makes a call that a host's hook has decided the same call of the same session, so that it counts once.
// It is put to the policy even so, since only the proxies know the servers' descriptions and hints.
func (g *governor) newCall(server string, p *params, hints []string) *call {
	c := &call{Event: wire.Event{Type: wire.Call, Session: g.session, ID: rand.Text(), Tool: relay.MCPName(server, p.Name), Hints: hints, Masks: wire.MasksAll}}
	if c.Input = decode(p.Arguments); c.Input == nil {
		c.Input = object{}
	}
	arrival := relay.Arrival{Server: server, Tool: p.Name, Input: encode(c.Input), ID: p.Meta.HostsID, Client: strconv.Itoa(g.client.id)}
	if h := relay.TakeHandover(g.state, arrival); h != nil {
		c.Session, c.ID, c.Tool, c.Agent, c.Cwd, c.Root = h.Session, h.ID, h.Tool, h.Agent, h.Cwd, h.Root
		// That a call which the hook asked about has come at all is the user's yes.
		c.approved = h.Asked
		if g.hooked.Store(&h.Session); g.begun.Load() {
			c.Parent = g.session
		}
		return c
	}
	c.AfterCompaction = !g.lastCall.IsZero() && time.Since(g.lastCall) > newTurnAfter
	g.lastCall = time.Now()
	return c
}

func (g *governor) decide(c *call, canAsk bool) relay.Reply {
	c.CannotAsk = !canAsk && !c.approved
	verdict := g.send(c.Event)
	if c.reason = verdict.Reason; verdict.Action == wire.Ask && c.approved {
		verdict.Action = wire.Proceed
	}
	return verdict
}

// unanswered returns the reason for a stop whose question nobody answered, which says how to allow the call.
func (g *governor) unanswered(c *call) string {
	return cmp.Or(g.decide(new(*c), false).Reason, c.reason)
}

func (g *governor) answer(c *call, approve bool) {
	g.send(wire.Event{Type: wire.Answer, Session: c.Session, ID: c.ID, Cwd: c.Cwd, Root: c.Root, Approve: &approve})
}

func (g *governor) result(c *call, output any, failed bool) relay.Reply {
	return g.send(wire.Event{Type: wire.Result, Session: c.Session, ID: c.ID, Cwd: c.Cwd, Root: c.Root, Output: output, Error: failed})
}

// notice has text that answers no call read as the result of a method.
func (g *governor) notice(server, method string, output any) relay.Reply {
	event := wire.Event{Type: wire.Result, Notice: true, Session: g.session, Tool: relay.MCPName(server, method), Output: output}
	reply := g.send(event)
	g.begun.Store(true)
	if hooked := g.hooked.Load(); hooked != nil {
		event.Session = *hooked
		g.send(event)
	}
	return reply
}

func (g *governor) send(event wire.Event) relay.Reply {
	if event.Proxied = true; event.Cwd == "" {
		event.Cwd, _ = os.Getwd()
	}
	var answer struct {
		relay.Reply
		Warning string `json:"warning"`
	}
	output, err := g.decider(encode(event))
	if err == nil {
		err = json.Unmarshal(output, &answer)
	}
	if err != nil {
		return relay.Reply{Action: wire.Block, Reason: fmt.Sprintf("bdsl: nothing could decide this call (%v); run bdsl doctor.", err), Output: engine.Withhold(nil, err.Error())}
	}
	if answer.Warning != "" {
		fmt.Fprintln(os.Stderr, answer.Warning)
	}
	return answer.Reply
}
