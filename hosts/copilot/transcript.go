package copilot

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/bdsl-lang/bdsl/hosts/install"
	"github.com/bdsl-lang/bdsl/hosts/transcript"
	"github.com/bdsl-lang/bdsl/internal/wire"
)

// Transcripts is how Copilot keeps them.
var Transcripts = transcript.Format{
	Host:    Name,
	Masks:   wire.MasksNone, // it reads a command that ends in the background past the hooks
	History: func(home install.Home) string { return filepath.Join(folder(home), "session-state") },
	Rows:    transcript.NewRows(newReader, replayed...),
}

// replayed are the types of row that hold the conversation.
var replayed = []string{"session.start", "session.context_changed", "session.compaction_start", "user.message", "tool.execution_start", "tool.execution_complete"}

// data has the fields of every type of row that is read, here or by [catchUp].
type data struct {
	Session string `json:"sessionId"`
	Cwd     string `json:"cwd"`
	Context struct {
		Cwd string `json:"cwd"`
	} `json:"context"`

	Info    string `json:"infoType"`
	Message string `json:"message"`

	Content string `json:"content"`
	Source  string `json:"source"`

	Call      string          `json:"toolCallId"`
	Tool      string          `json:"toolName"`
	Server    string          `json:"mcpServerName"`
	Arguments json.RawMessage `json:"arguments"`
	Model     string          `json:"model"`
	Turn      string          `json:"turnId"`
	Success   bool            `json:"success"`
	Shell     *struct{}       `json:"shellExecution"`
	Result    struct {
		Kind     string `json:"kind"`
		Content  string `json:"content"`
		Detailed string `json:"detailedContent"`
	} `json:"result"`
	Error struct {
		Code    string `json:"code"`
		Message string `json:"message"`
	} `json:"error"`

	Request  string `json:"requestId"`
	Question struct {
		Kind      string          `json:"kind"`
		Tool      string          `json:"toolName"`
		Arguments json.RawMessage `json:"toolArgs"`
	} `json:"permissionRequest"`
	DecisionSource string `json:"decisionSource"`

	Usage struct {
		Model      string  `json:"model"`
		Input      int     `json:"inputTokens"`
		Output     int     `json:"outputTokens"`
		CacheRead  int     `json:"cacheReadTokens"`
		CacheWrite int     `json:"cacheWriteTokens"`
		Duration   float64 `json:"duration"` // ms
	} `json:"usage"`
}

// background is the origin of what Copilot fetched by itself.
const background = "background"

// byHost reports whether a call is no model's. Copilot makes one, past the hooks, to read a command that has ended in the background.
func (d *data) byHost() bool { return d.Model == "" && d.Turn == "" }

// output returns a result as the hook got it. The details of a command are its output before any masking.
func (d *data) output() string {
	if d.Shell != nil && d.Result.Detailed != "" {
		return d.Result.Detailed
	}
	return cmp.Or(d.Result.Content, d.Error.Message)
}

type ownFields struct {
	Data jsontext.Value `json:"data"` // other hosts have other things under this name
}

type reader struct {
	*transcript.Reader
	cwd string
}

func newReader(file *transcript.Reader) func(*transcript.Row, *ownFields) bool {
	r := &reader{Reader: file}
	return func(row *transcript.Row, own *ownFields) bool {
		if !slices.Contains(replayed, row.Type) {
			return false
		}
		var d data
		if err := json.Unmarshal(own.Data, &d); err != nil {
			r.Refuse(err)
		} else {
			r.read(row, &d)
		}
		return true
	}
}

func (r *reader) read(row *transcript.Row, d *data) {
	if row.Type == "session.start" && row.AgentID == "" {
		r.Current = r.Conversation(Name, d.Session)
	}
	c := r.Latest(Name)
	if row.AgentID != "" {
		parent := c
		if id, ok := strings.CutPrefix(d.Source, "agent-"); ok {
			parent = r.Conversation(Name, id)
		}
		c = r.Conversation(Name, row.AgentID)
		c.Agent, c.Parent = row.AgentID, parent
	}
	r.cwd = cmp.Or(d.Context.Cwd, d.Cwd, r.cwd)
	c.At(r.cwd, row.Timestamp)
	switch row.Type {
	case "session.compaction_start":
		c.Compacted = true
	case "user.message":
		c.Prompt(origin(row.AgentID, d.Source), d.Content)
	case "tool.execution_start":
		var input any
		_ = json.Unmarshal(toolInput(d.Arguments), &input) // it has been decoded once
		if !d.byHost() || !strings.HasPrefix(d.Tool, "read_") {
			c.Call(d.Call, toolName(d.Tool, func() []string { return []string{d.Server} }), input)
		}
	case "tool.execution_complete":
		if !c.Called(d.Call) {
			c.Prompt(background, d.output())
		} else if d.Error.Code != "denied" && d.Error.Code != "rejected" {
			c.Result(d.Call, d.output(), !d.Success || exitedBadly(d.output()))
		}
	}
}
