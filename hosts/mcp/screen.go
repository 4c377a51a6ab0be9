package mcp

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/bdsl-lang/bdsl/runtime/engine"
)

// readFields are those of a result that a model may read: of a call, a resource, a prompt or a task.
var readFields = []string{"content", "structuredContent", "toolResult", "contents", "messages", "result"}

// screen has the policy read a response, and returns it as the client is to get it.
func (p *proxy) screen(r *request, response *jsonrpc.Response) *jsonrpc.Response {
	if response.Error != nil {
		return p.screenError(r, response)
	}
	result, _ := decode(response.Result).(object)
	switch r.Method {
	case initialize, discover, listTools, "prompts/list", "resources/list", "resources/templates/list":
		p.learn(response.Result)
		if text := strings.Join(prose(result), "\n"); text != "" || r.Method == listTools {
			p.notice(p.serverName(), r.Method, text)
		}
		return response
	}
	if r.call != nil && result["resultType"] == inputRequired && r.params.stateless() {
		state, _ := result["requestState"].(string)
		p.pause(r, state, serverPatience)
		r = &request{Request: r.Request, params: r.params} // its result is yet to come
	}
	read := maps.Clone(result)
	maps.DeleteFunc(read, func(field string, _ any) bool { return !slices.Contains(readFields, field) })
	if len(read) == 0 && r.call == nil {
		return response
	}
	masked, advice, withheld := p.review(r, read, result["isError"] == true)
	switch {
	case withheld != "" && r.Method == callTool:
		result = r.failure(withheld)
	case withheld != "":
		return &jsonrpc.Response{ID: r.ID, Error: &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: withheld}}
	case masked == nil && advice == "":
		return response
	default:
		maps.Copy(result, masked)
		if content, ok := result["content"].([]any); ok && advice != "" {
			result["content"] = append(content, object{"type": "text", "text": advice})
		}
	}
	return &jsonrpc.Response{ID: r.ID, Result: encode(result)}
}

// screenError is needed because clients show a model these too.
func (p *proxy) screenError(r *request, response *jsonrpc.Response) *jsonrpc.Response {
	failure, ok := errors.AsType[*jsonrpc.Error](response.Error)
	if !ok {
		failure = &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: "bdsl: " + response.Error.Error()}
	}
	if r.call != nil || r.Method == "resources/read" || r.Method == "prompts/get" {
		masked, _, withheld := p.review(r, object{"message": failure.Message, "data": decode(failure.Data)}, true)
		if message, _ := masked["message"].(string); withheld != "" || masked != nil {
			failure = &jsonrpc.Error{Code: failure.Code, Message: cmp.Or(withheld, message)}
		}
		if masked["data"] != nil {
			failure.Data = encode(masked["data"])
		}
	}
	return &jsonrpc.Response{ID: r.ID, Error: failure}
}

// review returns the fields with their secrets masked, if they have any, or else the notice to show if they could not be checked.
func (p *proxy) review(r *request, fields object, failed bool) (masked object, advice, withheld string) {
	shown := readable(fields)
	var output any
	if r.call != nil {
		reply := p.result(r.call, shown, failed)
		output, advice = reply.Output, reply.Advice
	} else {
		output = p.notice(p.serverName(), r.Method, shown).Output
	}
	if output == nil {
		return nil, advice, ""
	} else if withheld = engine.WithheldFrom(output); withheld != "" {
		return nil, "", withheld
	}
	masked, _ = overlay(fields, shown, output).(object)
	return masked, advice, ""
}

// prose returns the strings with a space in them. A description can hide anywhere in a schema, whereas the single
// words there are names and choices, which a call is meant to repeat.
func prose(value any) (texts []string) {
	switch value := value.(type) {
	case string:
		if strings.ContainsAny(value, " \t\n") {
			return []string{value}
		}
	case []any:
		for _, item := range value {
			texts = append(texts, prose(item)...)
		}
	case object:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			texts = append(append(texts, prose(key)...), prose(value[key])...)
		}
	}
	return texts
}

// learn notes the server's name and tools.
func (p *proxy) learn(result json.RawMessage) {
	var said struct {
		Tools []*sdk.Tool        `json:"tools"`
		Info  sdk.Implementation `json:"serverInfo"`
		Meta  struct {
			Info sdk.Implementation `json:"io.modelcontextprotocol/serverInfo"`
		} `json:"_meta"`
	}
	_ = json.Unmarshal(result, &said) // it carries on past a field of the wrong type
	p.mu.Lock()
	defer p.mu.Unlock()
	p.name = cmp.Or(p.name, regexp.MustCompile(`[^A-Za-z0-9]+`).ReplaceAllString(cmp.Or(said.Info.Name, said.Meta.Info.Name), "-"))
	for _, tool := range said.Tools {
		if tool != nil {
			p.tools[tool.Name] = tool
		}
	}
}

func (p *proxy) serverName() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return cmp.Or(p.name, "server")
}
