package codex

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/bdsl-lang/bdsl/hosts/install"
	"github.com/bdsl-lang/bdsl/hosts/prompts"
	"github.com/bdsl-lang/bdsl/hosts/transcript"
	"github.com/bdsl-lang/bdsl/internal/wire"
)

// Transcripts is how Codex keeps them.
var Transcripts = transcript.Format{
	Host:    Name,
	Masks:   wire.MasksNone, // no hook sees what a command prints while it is still running
	History: func(home install.Home) string { return filepath.Join(folder(home), "sessions") },
	Rows:    transcript.NewRows(newReader, "response_item"),
	PartOf:  sessionOfSubagent,
}

// sessionOfSubagent looks in the folder of the subagent's day, and then in those of all other days.
func sessionOfSubagent(path string) string {
	if !strings.HasPrefix(filepath.Base(path), "rollout-") {
		return ""
	}
	header := headerOf(path)
	if header.Session == "" || header.Session == header.ID {
		return ""
	}
	return cmp.Or(transcript.Beside(path, "rollout-*-"+header.Session), transcript.Beside(path, "../../../*/*/*/rollout-*-"+header.Session))
}

type ownFields struct {
	Payload content `json:"payload"`
	Ordinal int     `json:"ordinal"`
}

// content is what a row holds.
type content struct {
	Type string `json:"type"`

	// The header.
	ID          string `json:"id"`
	Session     string `json:"session_id"` // for a subagent, its parent's
	Cwd         string `json:"cwd"`
	Source      any    `json:"source"`
	ForkedFrom  string `json:"forked_from_id"`
	HistoryMode string `json:"history_mode"`
	OwnStart    int    `json:"subagent_history_start_ordinal"` // the rows before it are the parent's

	// What the model read and wrote.
	Role      string             `json:"role"`
	Content   transcript.Content `json:"content"`
	CallID    string             `json:"call_id"`
	Namespace string             `json:"namespace"`
	Name      string             `json:"name"`
	Arguments any                `json:"arguments"` // JSON in a string
	Input     any                `json:"input"`
	Action    any                `json:"action"`
	Output    transcript.Content `json:"output"`

	Item item `json:"item"`

	Turn   string `json:"turn_id"`
	Model  string `json:"model"`
	Tokens *struct {
		Input      int `json:"input_tokens"`
		CacheRead  int `json:"cached_input_tokens"`
		CacheWrite int `json:"cache_write_input_tokens"`
		Output     int `json:"output_tokens"`
	} `json:"turn_token_usage"`
}

// A reader gives each event as the hooks would have had it.
type reader struct {
	*transcript.Reader
	header content
	script *script         // the one that is running
	ended  map[string]bool // the calls whose results have come as items
}

func newReader(file *transcript.Reader) func(*transcript.Row, *ownFields) bool {
	r := &reader{Reader: file}
	return func(row *transcript.Row, own *ownFields) bool {
		switch row.Type {
		case "session_meta", "turn_context", "response_item", "compacted", "event_msg":
			if own.Ordinal == 0 || own.Ordinal >= r.header.OwnStart {
				r.read(row, &own.Payload)
			}
			return true
		}
		return false
	}
}

// itemised reports whether the transcript has an item for each prompt and each command that ran.
func (r *reader) itemised() bool { return r.header.HistoryMode == "paginated" }

func (r *reader) read(row *transcript.Row, said *content) {
	if row.Type == "session_meta" {
		r.header, r.ended = *said, map[string]bool{}
		r.Current = r.Conversation(Name, cmp.Or(said.Session, said.ID))
		if r.Current.Agent = ""; r.Current.ID != said.ID && said.Session != "" {
			r.Current.Agent = said.ID
		}
	}
	c := r.Latest(Name)
	if c.At("", row.Timestamp); row.Type == "session_meta" || row.Type == "turn_context" {
		c.At(said.Cwd, nil)
	}
	c.Compacted = c.Compacted || row.Type == "compacted"
	switch said.Type {
	case "message":
		if said.Role == "user" && !r.itemised() {
			r.prompt(c, said.Content)
		}
	case "item_completed":
		if r.itemised() {
			r.completed(c, &said.Item)
		}
	case "function_call", "custom_tool_call", "local_shell_call":
		r.call(c, said)
	case "function_call_output", "custom_tool_call_output":
		r.result(c, said.CallID, said.Output.Text())
	}
}

func (r *reader) prompt(c *transcript.Conversation, blocks transcript.Content) {
	author := ""
	if transcript.Field(r.header.Source, "subagent") != nil {
		author = prompts.Subagent
	}
	// Codex's own blocks need not end in a mark.
	for _, b := range blocks {
		c.Prompt(author, b.Text)
	}
}

func (r *reader) call(c *transcript.Conversation, said *content) {
	tool, input := said.Name, said.Input
	switch text, _ := said.Arguments.(string); said.Type {
	case "local_shell_call":
		tool, input = "local_shell", said.Action
	case "function_call":
		if transcript.Decode([]byte(text), &input) != nil {
			input = said.Arguments
		}
	}
	if code, isText := input.(string); isText && tool == scriptTool {
		r.script = &script{id: said.CallID, pending: literalCalls(code)}
		return
	}
	if strings.HasPrefix(said.Namespace, "mcp__") {
		tool = strings.TrimSuffix(said.Namespace, "__") + "__" + tool
	}
	asHooked(tool, input).addTo(c, said.CallID)
}

func (r *reader) result(c *transcript.Conversation, id, text string) {
	if r.script != nil && r.script.id == id {
		r.script.end(c, text, r.itemised())
	} else if output, failed := unwrap(text); !r.ended[id] && (!r.itemised() || !stillRunning(text)) {
		c.Result(id, output, failed || transcript.Stopped(text))
	}
}

func (r *reader) completed(c *transcript.Conversation, done *item) {
	if done.Type == "UserMessage" {
		r.prompt(c, done.Content)
	}
	call, isCall := done.call()
	if !isCall {
		return
	}
	if !c.Called(done.ID) {
		if r.script == nil { // the user's own command
			return
		}
		r.script.ran(call)
		call.addTo(c, done.ID)
	}
	r.ended[done.ID] = true
	c.Result(done.ID, done.output(), done.failed())
}
