package replay

import (
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A message is what the user, the model or a tool said, in Claude Code's shape or pi's.
type message struct {
	Role    string  `json:"role"`
	Content content `json:"content"`

	// A tool's result, in pi and OpenClaw.
	ToolCallID string `json:"toolCallId"`
	IsError    bool   `json:"isError"`
	Details    any    `json:"details"`

	Provenance origin         `json:"provenance"`
	CustomType string         `json:"customType"`
	OpenClaw   jsontext.Value `json:"__openclaw"`
}

// UnmarshalJSONFrom implements [json.UnmarshalerFrom]. Other kinds of row keep plain text under this name.
func (m *message) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	if d.PeekKind() != '{' {
		return d.SkipValue()
	}
	type fields message
	return json.UnmarshalDecode(d, (*fields)(m))
}

// Content is a list of blocks, or a string that stands for one block of text.
type content []block

type block struct {
	Type string `json:"type"`
	Text string `json:"text"`

	// A call.
	ID        string `json:"id"`
	Name      string `json:"name"`
	Input     any    `json:"input"`
	Arguments any    `json:"arguments"`

	// A tool's result, in Claude Code.
	ToolUseID string  `json:"tool_use_id"`
	Content   content `json:"content"`
	IsError   bool    `json:"is_error"`
}

// UnmarshalJSONFrom implements [json.UnmarshalerFrom].
func (c *content) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	switch d.PeekKind() {
	case '[':
		return json.UnmarshalDecode(d, (*[]block)(c))
	case '"':
		*c = content{{Type: "text"}}
		return json.UnmarshalDecode(d, &(*c)[0].Text)
	}
	return d.SkipValue()
}

// text joins the blocks of text.
func (c content) text() string {
	var parts []string
	for _, b := range c {
		if b.Text != "" {
			parts = append(parts, b.Text)
		}
	}
	return strings.Join(parts, "\n")
}

// An origin says who wrote a prompt.
type origin struct {
	Kind string `json:"kind"`
}

// UnmarshalJSONFrom implements [json.UnmarshalerFrom]. Other kinds of row keep plain text under this name.
func (o *origin) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	if d.PeekKind() != '{' {
		return d.SkipValue()
	}
	type fields origin
	return json.UnmarshalDecode(d, (*fields)(o))
}
