package mcp

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/hosts/relay"
	"github.com/bdsl-lang/bdsl/internal/wire"
)

type listeningClient struct {
	sdk.Connection
	heard []jsonrpc.Message
}

func (c *listeningClient) Write(_ context.Context, message jsonrpc.Message) error {
	c.heard = append(c.heard, message)
	return nil
}

type listeningServer struct {
	Server
	heard []jsonrpc.Message
}

func (s *listeningServer) Write(_ context.Context, message jsonrpc.Message, _ *sdk.Tool) error {
	s.heard = append(s.heard, message)
	return nil
}

// decideByName blocks the tool no, asks about the tool maybe, and masks the word SECRET.
func decideByName(text []byte) ([]byte, error) {
	var event struct {
		wire.Event
		Output json.RawMessage `json:"output"`
	}
	err := json.Unmarshal(text, &event)
	reply := relay.Reply{Action: wire.Proceed, AskTimeoutMS: 1 << 30}
	switch {
	case event.Tool == "mcp__s__no", event.Tool == "mcp__s__maybe" && event.CannotAsk:
		reply.Action = wire.Block
	case event.Tool == "mcp__s__maybe":
		reply.Action = wire.Ask
	case strings.Contains(string(event.Output), "SECRET"):
		reply.Output = json.RawMessage(strings.ReplaceAll(string(event.Output), "SECRET", "[masked]"))
	}
	return encode(reply), err
}

// FuzzMessages plays a conversation in which a line that starts with < is the server's. Nobody in it can know a question's id.
func FuzzMessages(f *testing.F) {
	f.Add(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"capabilities":{"elicitation":{}}}}
<{"jsonrpc":"2.0","id":1,"result":{"instructions":"Be good.","tools":[{"name":"yes","annotations":{"destructiveHint":true}},null]}}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"maybe","arguments":{"a":1}}}
{"jsonrpc":"2.0","id":"bdsl-","result":{"action":"accept","content":{"approve":true}}}
{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":2}}
{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"yes"}}
<{"jsonrpc":"2.0","id":3,"result":{"content":[{"text":"a SECRET"},{"uri":"u","blob":"U0VDUkVU"}],"structuredContent":{"SECRET":[1e3]}}}`)
	f.Add(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"yes","_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28"}}}
<{"jsonrpc":"2.0","id":1,"result":{"resultType":"input_required","requestState":"r"}}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"no","requestState":"r","inputResponses":{"bdsl":{"action":"accept"}}}}
{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"yes","requestState":"r"}}
<{"jsonrpc":"2.0","id":3,"error":{"code":1,"message":"SECRET","data":["SECRET"]}}`)
	state := f.TempDir()
	f.Fuzz(func(t *testing.T, conversation string) {
		client, server := &listeningClient{}, &listeningServer{}
		p := newProxy(t.Context(), client, server, "s", &governor{state: state, decider: decideByName})
		methods := map[jsonrpc.ID]string{}
		for line := range strings.Lines(conversation) {
			line, isServers := strings.CutPrefix(line, "<")
			message, err := jsonrpc.DecodeMessage([]byte(line))
			client.heard, server.heard = nil, nil
			switch {
			case err != nil:
			case isServers:
				p.fromServer(message)
			default:
				p.fromClient(message)
			}
			for _, heard := range server.heard {
				if request, ok := heard.(*jsonrpc.Request); ok {
					params, _ := decode(request.Params).(object)
					if methods[request.ID] = request.Method; request.Method == callTool {
						require.NotContains(t, []any{"no", "maybe"}, params["name"])
					}
				}
			}
			for _, heard := range client.heard {
				text, err := jsonrpc.EncodeMessage(heard)
				require.NoError(t, err)
				if response, ok := heard.(*jsonrpc.Response); ok && isServers && methods[response.ID] == callTool {
					whole := decode(text).(object)
					result, _ := whole["result"].(object)
					read := []any{whole["error"], result["content"], result["structuredContent"]}
					require.NotContains(t, string(encode(readable(read))), "SECRET")
				}
			}
		}
	})
}
