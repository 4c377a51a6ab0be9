package transcript

import (
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A Message is what the user, the model or a tool said, in Claude Code's shape or pi's.
type Message struct {
	Role    string  `json:"role"`
	Content Content `json:"content"`

	// A tool's result, in pi and OpenClaw.
	ToolCallID string `json:"toolCallId"`
	IsError    bool   `json:"isError"`
	Details    any    `json:"details"`

	Provenance Origin         `json:"provenance"`
	CustomType string         `json:"customType"`
	OpenClaw   jsontext.Value `json:"__openclaw"`
}

// UnmarshalJSONFrom implements [json.UnmarshalerFrom]. Other kinds of row keep plain text under this name.
func (m *Message) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	if d.PeekKind() != '{' {
		return d.SkipValue()
	}
	type fields Message
	return json.UnmarshalDecode(d, (*fields)(m))
}

// Content is a list of blocks, or a string that stands for one block of text.
type Content []Block

// A Block is a piece of text, a call or a result.
type Block struct {
	Type string `json:"type"`
	Text string `json:"text"`

	// A call.
	ID        string `json:"id"`
	Name      string `json:"name"`
	Input     any    `json:"input"`
	Arguments any    `json:"arguments"`

	// A tool's result, in Claude Code.
	ToolUseID string  `json:"tool_use_id"`
	Content   Content `json:"content"`
	IsError   bool    `json:"is_error"`
}

// UnmarshalJSONFrom implements [json.UnmarshalerFrom].
func (c *Content) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	switch d.PeekKind() {
	case '[':
		return json.UnmarshalDecode(d, (*[]Block)(c))
	case '"':
		*c = Content{{Type: "text"}}
		return json.UnmarshalDecode(d, &(*c)[0].Text)
	}
	return d.SkipValue()
}

// Text joins the blocks of text.
func (c Content) Text() string {
	var parts []string
	for _, b := range c {
		if b.Text != "" {
			parts = append(parts, b.Text)
		}
	}
	return strings.Join(parts, "\n")
}

// An Origin says who wrote a prompt.
type Origin struct {
	Kind string `json:"kind"`
}

// UnmarshalJSONFrom implements [json.UnmarshalerFrom]. Other kinds of row keep plain text under this name.
func (o *Origin) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	if d.PeekKind() != '{' {
		return d.SkipValue()
	}
	type fields Origin
	return json.UnmarshalDecode(d, (*fields)(o))
}

// Field returns a member of a decoded object, or nil.
func Field(object any, name string) any {
	fields, _ := object.(map[string]any)
	return fields[name]
}
