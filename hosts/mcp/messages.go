package mcp

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// The methods that the proxy knows.
const (
	initialize  = "initialize"
	initialized = "notifications/initialized"
	cancelled   = "notifications/cancelled"
	discover    = "server/discover"
	listTools   = "tools/list"
	callTool    = "tools/call"
	elicit      = "elicitation/create"
)

// firstStateless is the revision from which each request describes its client, and a server sends no requests.
const firstStateless = "2026-07-28"

const inputRequired = "input_required"

type object = map[string]any

// params are the parts of a client's request that the proxy reads.
type params struct {
	Capabilities capabilities    `json:"capabilities"`
	RequestID    json.RawMessage `json:"requestId"`

	Name           string                     `json:"name"`
	Arguments      json.RawMessage            `json:"arguments"`
	RequestState   string                     `json:"requestState"`
	InputResponses map[string]json.RawMessage `json:"inputResponses"`

	Meta struct {
		Revision     string       `json:"io.modelcontextprotocol/protocolVersion"`
		Capabilities capabilities `json:"io.modelcontextprotocol/clientCapabilities"`
		HostsID      string       `json:"claudecode/toolUseId"`
	} `json:"_meta"`
}

func (p *params) stateless() bool { return p.Meta.Revision >= firstStateless }

func (p *params) requestID() jsonrpc.ID {
	id, _ := jsonrpc.MakeID(decode(p.RequestID)) // an invalid one names no request
	return id
}

type capabilities struct {
	Elicitation *sdk.ElicitationCapabilities `json:"elicitation"`
}

// elicits reports whether the client shows forms, as one does that names no mode.
func (c capabilities) elicits() bool {
	return c.Elicitation != nil && (c.Elicitation.Form != nil || c.Elicitation.URL == nil)
}

// ours starts the request ids and states that the proxy makes up. A server cannot guess it, so the answer to
// a question of its own is never taken for one to ours.
var ours = sync.OnceValue(func() string { return "bdsl-" + rand.Text() })

func newToken() string { return ours() + rand.Text() }

func isOurs(token any) bool {
	text, _ := token.(string)
	return strings.HasPrefix(text, ours())
}

// decode keeps every digit of a number. What is not JSON is nil.
func decode(text []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	_ = decoder.Decode(&value)
	return value
}

// encode is for values that came from JSON or are written here, and so cannot fail.
func encode(value any) json.RawMessage {
	text, _ := json.Marshal(value)
	return text
}
