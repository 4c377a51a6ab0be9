package transcript

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/bdsl-lang/bdsl/hosts/prompts"
	"github.com/bdsl-lang/bdsl/inspect/replay"
	"github.com/bdsl-lang/bdsl/internal/wire"
)

// A Conversation is a session that is being read.
type Conversation struct {
	*replay.Session
	Parent    *Conversation // whose taint it starts with, if it is a subagent that is a session of its own
	Agent     string        // whose row is being read, if a subagent's
	Compacted bool          // since the last event

	masks string
	cwd   string
	time  time.Time
	uses  map[string]int // of each call id
	world map[string]any // all that a transcript tells of the machine
}

// Conversation returns a host's session, which it starts if need be.
func (r *Reader) Conversation(host, id string) *Conversation {
	r.fromHost = r.fromHost || host != ""
	key := [2]string{host, id}
	c := r.byKey[key]
	if c == nil {
		c = &Conversation{
			Session: &replay.Session{ID: cmp.Or(id, r.file.name()), Source: host, File: r.file.name(), Line: r.line},
			masks:   Masks(r.file.formats.hosts, host),
			uses:    map[string]int{},
			world:   map[string]any{"host": host},
		}
		r.byKey[key], r.sessions = c, append(r.sessions, c.Session)
	}
	return c
}

// Latest returns the session of the last header, or an unnamed one if the file has lost its start.
func (r *Reader) Latest(host string) *Conversation {
	if r.Current == nil || r.Current.Source != host {
		r.Current = r.Conversation(host, "")
	}
	return r.Current
}

// At notes where and when the next events happen.
func (c *Conversation) At(cwd string, timestamp jsontext.Value) {
	c.cwd = cmp.Or(cwd, c.cwd)
	if t, err := time.Parse(time.RFC3339, strings.Trim(string(timestamp), `"`)); err == nil {
		c.time = t
	}
}

func (c *Conversation) add(ev wire.Event) {
	ev.Session, ev.Agent, ev.Cwd, ev.Time, ev.AfterCompaction = c.ID, c.Agent, c.cwd, c.time, c.Compacted
	c.Steps, c.Compacted = append(c.Steps, replay.Step{Event: ev}), false
	if c.Parent != nil && len(c.Steps) == 1 {
		c.Steps[0].Parent, c.Steps[0].Past = c.Parent.ID, c.Parent.Steps
	}
}

// Prompt adds what came in the user's place. The origin is the host's word for who wrote it.
func (c *Conversation) Prompt(origin, text string) {
	if text == "" {
		return
	}
	for _, ev := range prompts.Split(wire.Event{Type: wire.User, Origin: origin, Text: text}) {
		c.add(ev)
	}
}

// Call adds a call.
func (c *Conversation) Call(id, tool string, input any) {
	if tool == "" {
		return
	}
	if text, free := input.(string); free {
		input = map[string]any{"input": text}
	}
	c.uses[id]++
	c.add(wire.Event{Type: wire.Call, ID: c.unique(id), Tool: tool, Input: input, World: c.world, Masks: c.masks})
}

// CallIn adds a call that runs in a folder of its own, unless that is "".
func (c *Conversation) CallIn(dir, id, tool string, input any) {
	usual := c.cwd
	if c.cwd = cmp.Or(dir, usual); dir != "" && !filepath.IsAbs(dir) && !path.IsAbs(dir) {
		c.cwd = path.Join(usual, dir)
	}
	c.Call(id, tool, input)
	c.cwd = usual
}

// Called reports whether a call has had this id.
func (c *Conversation) Called(id string) bool { return c.uses[id] > 0 }

// Result adds the result of a call, if that call was read and bdsl let it run.
func (c *Conversation) Result(id, output string, failed bool) {
	if c.Called(id) && (!failed || !Stopped(output)) {
		c.add(wire.Event{Type: wire.Result, ID: c.unique(id), Output: output, Error: failed})
	}
}

// Stopped reports whether what stands for a call's result is bdsl's reason for stopping it, after any words of the host's.
func Stopped(output string) bool {
	before, _, found := strings.Cut(output[:min(len(output), 100)], "bdsl: ")
	return found && (before == "" || strings.HasSuffix(before, ": ") && !strings.Contains(before, "\n"))
}

// unique tells apart the calls of providers that number each reply's calls from one.
func (c *Conversation) unique(id string) string {
	if n := c.uses[id]; n > 1 || id == "" {
		return fmt.Sprintf("%s#%d", id, n)
	}
	return id
}
