package copilot

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/bdsl-lang/bdsl/hosts/transcript"
	"github.com/bdsl-lang/bdsl/internal/reach"
	"github.com/bdsl-lang/bdsl/internal/wire"
)

// These files lie beside a transcript, and so go when its session does.
const (
	bookmark   = "bdsl.read"   // how many bytes have been read
	parentFile = "bdsl.parent" // of a fork, since the hook that reads of it may have no event to name it in
)

// longestRead is the most of a transcript's end that one hook reads, in bytes.
const longestRead = 16 << 20

// catchUp returns what no hook carries, from the rows that a transcript has gained: the person's answers,
// usage, the output of a command that ended in the background, and a fork's parent. Each row is read once.
func catchUp(path, session string) (events []wire.Event, parent string) {
	rows, end := unread(path)
	kept := filepath.Join(filepath.Dir(path), parentFile)
	parent = string(transcript.FirstLine(kept))
	for line := range bytes.Lines(rows) {
		row, ok := parse(line, "permission.completed", "session.info", "session.usage_record", "tool.execution_complete")
		switch d := &row.Data; {
		case !ok:
		case d.Info == "fork" && strings.HasPrefix(d.Message, "Forked from "):
			events, parent = nil, forkedFrom(d.Message)   // the rows so far are copies
			_ = os.WriteFile(kept, []byte(parent), 0o600) // as the bookmark just was
		case row.Type == "session.usage_record":
			events = append(events, d.usage(session))
		case row.Type == "tool.execution_complete" && d.byHost():
			events = append(events, wire.Event{Type: wire.User, Session: cmp.Or(row.Agent, session), Origin: background, Text: d.output()})
		case d.DecisionSource == "human_response":
			// The question may be in rows that an earlier hook read.
			if answer, ok := d.answer(slices.Concat(transcript.Part(path, end-len(rows)-1<<20, end-len(rows)), rows)); ok {
				answer.Session = cmp.Or(row.Agent, session)
				events = append(events, answer)
			}
		}
	}
	return events, parent
}

var parentID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\(([\w-]+)\) as `) })

// forkedFrom reads `Forked from "TITLE" (ID) as "TITLE" (ID).` A title may hold anything, so a second id makes the parent unknown.
func forkedFrom(message string) string {
	if found := parentID().FindAllStringSubmatch(message, 2); len(found) == 1 {
		return found[0][1]
	}
	return "unknown"
}

// unread returns the whole lines after the bookmark, and moves it to their end.
func unread(path string) (rows []byte, end int) {
	// Opening a pipe would wait for ever.
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil, 0
	}
	mark := filepath.Join(filepath.Dir(path), bookmark)
	unlock, err := reach.Lock(mark+".lock", false)
	if err != nil {
		return nil, 0 // another hook is at it
	}
	defer unlock()
	saved, _ := os.ReadFile(mark)
	start, _ := strconv.Atoi(string(saved))
	size := int(info.Size())
	// A transcript that has been rewound is shorter.
	from := max(min(start, size), size-longestRead, 0)
	rows = transcript.Part(path, from, size)
	rows = rows[:bytes.LastIndexByte(rows, '\n')+1]
	if end = from + len(rows); end == start || os.WriteFile(mark, []byte(strconv.Itoa(end)), 0o600) != nil {
		return nil, 0
	}
	return rows, end
}

type row struct {
	Type  string `json:"type"`
	Agent string `json:"agentId"`
	Data  data   `json:"data"`
}

// parse decodes a line if it is of one of some types, which Copilot writes first.
func parse(line []byte, types ...string) (r row, ok bool) {
	wanted := slices.ContainsFunc(types, func(name string) bool { return bytes.HasPrefix(line, []byte(`{"type":"`+name+`"`)) })
	ok = wanted && json.Unmarshal(line, &r) == nil
	return r, ok
}

// answer finds the question that a person answered. One of Copilot's own says nothing of our verdict.
func (d *data) answer(rows []byte) (answer wire.Event, ok bool) {
	yes := strings.HasPrefix(d.Result.Kind, "approved")
	if !yes && d.Result.Kind != "denied-interactively-by-user" {
		return answer, false
	}
	for line := range bytes.Lines(rows) {
		if asked, ok := parse(line, "permission.requested"); ok && asked.Data.Request == d.Request {
			q := asked.Data.Question
			return wire.Event{Type: wire.Answer, Tool: q.Tool, Input: toolInput(q.Arguments), Approve: &yes, IfAsked: true}, q.Kind == "hook"
		}
	}
	return answer, false
}

// usage leaves the price to the user's settings, since Copilot's is not in dollars. Its input includes what was cached.
func (d *data) usage(session string) wire.Event {
	u := d.Usage
	return wire.Event{
		Type: wire.Usage, Session: session, Model: u.Model, Seconds: u.Duration / 1000,
		InputTokens: max(0, u.Input-u.CacheRead-u.CacheWrite), OutputTokens: u.Output, CacheRead: u.CacheRead, CacheWrite: u.CacheWrite,
	}
}
