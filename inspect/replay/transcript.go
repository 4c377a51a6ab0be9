package replay

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/bdsl-lang/bdsl/hosts/prompts"
	"github.com/bdsl-lang/bdsl/internal/wire"
)

// A row has the fields of every host's lines, so that a line is decoded once and files can be joined.
type row struct {
	Type      string         `json:"type"`
	ID        string         `json:"id"`
	Timestamp jsontext.Value `json:"timestamp"`
	Cwd       string         `json:"cwd"`
	Message   message        `json:"message"`
	Content   content        `json:"content"` // of a message from one of pi's extensions
	claudeRow
	Payload codexItem `json:"payload"`

	Session string         `json:"session"` // of a plain event
	Events  jsontext.Value `json:"events"`  // of a whole session
}

// A transcriptReader gathers the lines of one file into sessions.
type transcriptReader struct {
	file
	line     int
	sessions []*Session
	byKey    map[[2]string]*conversation
	current  *conversation     // for hosts that name a session only in its header
	chains   map[string]string // Claude Code's subagents, by the uuid of each of their rows
	fromHost bool
	unknown  []*Problem // lines of no known format, which are normal among a host's
	problems []*Problem
}

func newTranscriptReader(f file) *transcriptReader {
	return &transcriptReader{file: f, byKey: map[[2]string]*conversation{}, chains: map[string]string{}}
}

func (r *transcriptReader) read(l line) {
	r.line = l.number
	var row row
	err := decode(l.text, &row)
	switch {
	case row.Events != nil && err == nil:
		var s *Session
		if s, err = r.decodeSession(l); err == nil {
			r.sessions = append(r.sessions, s)
		}
	case row.Session != "" || isEventType(row.Type) && row.Message.Role == "" && row.SessionID == "":
		err = r.readEvent(l.text)
	case err != nil:
		if jsontext.Value(l.text).IsValid() && r.fromHost && !slices.Contains(conversationTypes, row.Type) {
			return // a kind of row that we skip, with its own use for one of our names
		}
	case row.Type == "user" || row.Type == "assistant" || row.SessionID != "" || row.Type == "summary":
		r.readClaude(&row)
	case row.Type == "session" || row.Type == "message" || row.Type == "custom_message" || row.Type == "compaction":
		r.readPi(&row)
	case row.Type == "session_meta" || row.Type == "turn_context" || row.Type == "response_item" || row.Type == "compacted":
		r.readCodex(&row)
	default:
		r.unknown = r.note(r.unknown, errors.New("not a session, an event, or a line of a known agent's transcript"))
	}
	if err != nil {
		r.problems = r.note(r.problems, err)
	}
}

var conversationTypes = []string{"user", "assistant", "message", "response_item"}

const maxProblems = 10

func (r *transcriptReader) note(problems []*Problem, err error) []*Problem {
	if len(problems) == maxProblems {
		err = errors.New("more lines cannot be read, from here on")
	} else if len(problems) > maxProblems {
		return problems
	}
	return append(problems, &Problem{File: r.name(), Line: r.line, Err: err})
}

func (r *transcriptReader) readEvent(text []byte) error {
	var step Step
	if err := decode(text, &step); err != nil {
		return err
	}
	if err := checkEvent(&step.Event); err != nil {
		return err
	}
	c := r.conversation("", step.Session)
	step.Session = c.ID
	if parent := r.byKey[[2]string{"", step.Parent}]; step.Parent != "" && parent != nil {
		step.Past = parent.Steps
	}
	c.Steps = append(c.Steps, step)
	return nil
}

func (r *transcriptReader) finish() ([]*Session, []*Problem) {
	problems := r.problems
	if !r.fromHost {
		problems = append(problems, r.unknown...)
		slices.SortFunc(problems, func(a, b *Problem) int { return a.Line - b.Line })
	}
	foreign := !r.fromHost && len(r.sessions) == 0
	if foreign {
		problems = problems[:min(1, len(problems))]
	}
	for _, p := range problems {
		p.Minor = r.fromHost || foreign && r.stray
	}
	return slices.DeleteFunc(r.sessions, func(s *Session) bool { return len(s.Steps) == 0 }), problems
}

// A conversation is a session that is being read.
type conversation struct {
	*Session
	cwd       string
	time      time.Time
	agent     string // whose row is being read, if a subagent's
	author    string // the origin of all its prompts, if its header gives one
	compacted bool
	unwrapped map[string]bool // the calls that went through OpenClaw's tool search
	uses      map[string]int  // of each call id
}

func (r *transcriptReader) conversation(host, id string) *conversation {
	r.fromHost = r.fromHost || host != ""
	key := [2]string{host, id}
	c := r.byKey[key]
	if c == nil {
		c = &conversation{
			Session: &Session{ID: cmp.Or(id, r.name()), Source: host, File: r.name(), Line: r.line},
			uses:    map[string]int{}, unwrapped: map[string]bool{},
		}
		r.byKey[key], r.sessions = c, append(r.sessions, c.Session)
	}
	return c
}

// latest returns the session of the last header, or an unnamed one if the file has lost its start.
func (r *transcriptReader) latest(host string) *conversation {
	if r.current == nil || r.current.Source != host {
		r.current = r.conversation(host, "")
	}
	return r.current
}

// at notes where and when the next events happen.
func (c *conversation) at(cwd string, timestamp jsontext.Value) {
	c.cwd = cmp.Or(cwd, c.cwd)
	if t, err := time.Parse(time.RFC3339, strings.Trim(string(timestamp), `"`)); err == nil {
		c.time = t
	}
}

func (c *conversation) add(ev wire.Event) {
	ev.Session, ev.Agent, ev.Cwd, ev.Time, ev.AfterCompaction = c.ID, c.agent, c.cwd, c.time, c.compacted
	c.Steps, c.compacted = append(c.Steps, Step{Event: ev}), false
}

func (c *conversation) prompt(origin, text string) {
	if text == "" {
		return
	}
	for _, ev := range prompts.Split(wire.Event{Type: wire.User, Origin: origin, Text: text}) {
		c.add(ev)
	}
}

func (c *conversation) call(id, tool string, input any) {
	if tool == "" {
		return
	}
	if text, free := input.(string); free {
		input = map[string]any{"input": text}
	}
	c.uses[id]++
	c.add(wire.Event{Type: wire.Call, ID: c.unique(id), Tool: tool, Input: input})
}

func (c *conversation) result(id, output string, failed bool) {
	if c.uses[id] > 0 {
		c.add(wire.Event{Type: wire.Result, ID: c.unique(id), Output: output, Error: failed})
	}
}

// unique tells apart the calls of providers that number each reply's calls from one.
func (c *conversation) unique(id string) string {
	if n := c.uses[id]; n > 1 || id == "" {
		return fmt.Sprintf("%s#%d", id, n)
	}
	return id
}
