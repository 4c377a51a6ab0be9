package gemini

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/bdsl-lang/bdsl/hosts/install"
	"github.com/bdsl-lang/bdsl/hosts/prompts"
	"github.com/bdsl-lang/bdsl/hosts/transcript"
	"github.com/bdsl-lang/bdsl/internal/wire"
)

// Transcripts is how Gemini CLI keeps them.
var Transcripts = transcript.Format{
	Host:    Name,
	Masks:   wire.MasksAll,
	History: func(home install.Home) string { return filepath.Join(folder(home), "tmp") },
	Rows:    transcript.NewRows(newReader, "gemini"),
	PartOf:  sessionOfSubagent,
}

// parentOf gives SESSION for the files in chats/SESSION.
func parentOf(path string) string {
	if dir := filepath.Dir(path); filepath.Base(filepath.Dir(dir)) == "chats" {
		return filepath.Base(dir)
	}
	return ""
}

func sessionOfSubagent(path string) string {
	const named = 8 // of a session's id, in its file's name
	if parent := parentOf(path); len(parent) >= named {
		return transcript.Beside(path, "../session-*-"+parent[:named])
	}
	return ""
}

type ownFields struct {
	Project     string     `json:"projectHash"` // of the header
	Directories []string   `json:"directories"`
	Calls       []toolCall `json:"toolCalls"`
	// A compaction writes its summary, then the messages that it keeps once more, and then removes the old ones.
	Patch struct {
		Removed []string `json:"removeIds"`
	} `json:"$patch"`
}

type toolCall struct {
	ID        string         `json:"id"`
	Name      string         `json:"name"`
	Input     any            `json:"args"`
	Status    string         `json:"status"`
	Timestamp jsontext.Value `json:"timestamp"`
	Result    []struct {
		Text     string `json:"text"`
		Function struct {
			Response struct {
				Output parts `json:"output"`
				Error  parts `json:"error"`
			} `json:"response"`
		} `json:"functionResponse"`
	} `json:"result"`
}

func (t toolCall) ended() bool { return len(t.Result) > 0 }

func (t toolCall) text() string {
	var text strings.Builder
	for _, part := range t.Result {
		text.WriteString(part.Text + string(part.Function.Response.Output+part.Function.Response.Error))
	}
	return text.String()
}

// A row is a line as a hook reads it.
type row struct {
	transcript.Row
	ownFields
	Model  string `json:"model"`
	Tokens *struct {
		Input    int `json:"input"`
		Cached   int `json:"cached"`
		Output   int `json:"output"`
		Thoughts int `json:"thoughts"`
	} `json:"tokens"`
}

func decode(line []byte) (r row) {
	_ = transcript.Decode(line, &r) // a line may be cut short
	return r
}

func (r *row) isSummary() bool { return isSummary(&r.Row) }

// isSummary is not misled by a file that a prompt refers to.
func isSummary(r *transcript.Row) bool {
	text := r.Content.Text()
	return r.Type == "user" && strings.Contains(text, "</state_snapshot>") && !strings.HasSuffix(text, "--- End of content ---")
}

type reader struct {
	*transcript.Reader
	seen       map[string]bool // prompts and results, since a row is written again at each change
	compacting bool
}

func newReader(file *transcript.Reader) func(*transcript.Row, *ownFields) bool {
	r := &reader{Reader: file, seen: map[string]bool{}}
	return func(row *transcript.Row, own *ownFields) bool {
		if own.Project != "" && row.SessionID != "" {
			r.start(row, own)
			return true
		}
		r.compacting = r.compacting && own.Patch.Removed == nil && own.Calls == nil
		ours := row.Type == "gemini" || row.Type == "user" && row.Content != nil
		if ours {
			r.read(row, own)
		}
		return ours
	}
}

// start takes the header. A subagent is part of its session, and nothing marks its calls, as for the hook.
func (r *reader) start(row *transcript.Row, own *ownFields) {
	r.Current = r.Conversation(Name, cmp.Or(parentOf(r.Path()), row.SessionID))
	if len(own.Directories) > 0 {
		r.Current.At(own.Directories[0], nil)
	}
}

func (r *reader) first(key string) bool {
	seen := r.seen[key]
	r.seen[key] = true
	return !seen
}

func (r *reader) read(row *transcript.Row, own *ownFields) {
	c := r.Latest(Name)
	c.At("", row.Timestamp)
	switch text := row.Content.Text(); {
	case row.Type != "user" || !r.first(row.ID):
	case strings.HasPrefix(text, sessionContext):
		_, dirs, _ := strings.Cut(text, "Workspace Directories:**\n  - ")
		dir, _, _ := strings.Cut(dirs, "\n")
		c.At(dir, nil)
	case isSummary(row):
		c.Compacted, r.compacting = true, true
	case parentOf(r.Path()) == "" && !r.compacting:
		c.Prompt("", text)
	}
	for _, call := range own.Calls {
		if !c.Called(call.ID) {
			c.Call(call.ID, plainName(call.Name), call.Input)
			if call.Name == agentTool {
				var task string
				c.Agent, task = taskIn(call.Input)
				c.Prompt(prompts.Subagent, task)
				c.Agent = ""
			}
		}
		if call.ended() && r.first("result "+call.ID) {
			c.At("", call.Timestamp)
			output, failed := unwrap(call.Name, call.text())
			c.Result(call.ID, output, failed || call.Status == "error")
		}
	}
}
