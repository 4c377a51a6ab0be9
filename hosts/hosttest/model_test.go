//go:build hosts

package hosttest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"
)

type object = map[string]any

// A request is a host asking its model what to do next.
type request struct {
	Model    string
	Tools    []json.RawMessage
	Messages json.RawMessage
}

// A call is the model's reply. One with no tool ends the turn.
type call struct {
	tool  string
	input object
}

// A model serves Anthropic's, OpenAI's and Google's streaming APIs. The test supplies its side of the conversation.
type model struct {
	requests chan request
	calls    chan call
}

// thinkingTime lets a host write its transcript between requests, as it can with a real model.
const thinkingTime = 300 * time.Millisecond

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var body struct {
		request
		Input, Contents json.RawMessage
	}
	stream := apis[path.Base(r.URL.Path)]
	if name, method, found := strings.Cut(path.Base(r.URL.Path), ":"); found {
		body.Model, stream = name, apis[method]
	}
	if json.NewDecoder(r.Body).Decode(&body) != nil || stream == nil {
		http.NotFound(w, r)
		return
	}
	asked := body.request
	asked.Messages = slices.Concat(asked.Messages, body.Input, body.Contents)
	var next call
	// Requests with no tools are for titles and the like.
	if len(asked.Tools) > 0 || bytes.Contains(body.Input, []byte(`"additional_tools"`)) {
		select {
		case m.requests <- asked:
		case <-r.Context().Done():
			return
		}
		select {
		case next = <-m.calls:
		case <-r.Context().Done():
			return
		}
		time.Sleep(thinkingTime)
	}
	w.Header().Set("Content-Type", "text/event-stream")
	stream(w, asked.Model, fmt.Sprintf("call%d", time.Now().UnixNano()), next)
}

// apis are the ways to reply, by the end of the request's path.
var apis = map[string]func(w io.Writer, model, id string, next call){
	"messages": streamMessage, "completions": streamCompletion, "responses": streamResponse, "streamGenerateContent": streamContent,
}

func streamCompletion(w io.Writer, _, id string, next call) {
	delta, stop := object{"role": "assistant", "content": "Done."}, "stop"
	if next.tool != "" {
		use := object{"index": 0, "id": id, "type": "function", "function": object{"name": next.tool, "arguments": mustJSON(next.input)}}
		delta, stop = object{"role": "assistant", "tool_calls": []object{use}}, "tool_calls"
	}
	_, _ = fmt.Fprintf(w, "data: %s\n\ndata: %s\n\ndata: [DONE]\n\n",
		mustJSON(object{"id": id, "choices": []object{{"index": 0, "delta": delta}}}),
		mustJSON(object{
			"id": id, "choices": []object{{"index": 0, "delta": object{}, "finish_reason": stop}},
			"usage": object{"prompt_tokens": 1000, "completion_tokens": 50, "total_tokens": 1050},
		}))
}

func streamMessage(w io.Writer, model, id string, next call) {
	block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": "Done."}, "end_turn"
	if next.tool != "" {
		block = object{"type": "tool_use", "id": id, "name": next.tool, "input": object{}}
		delta, stop = object{"type": "input_json_delta", "partial_json": mustJSON(next.input)}, "tool_use"
	}
	streamEvents(w,
		object{"type": "message_start", "message": object{
			"type": "message", "id": "msg" + id, "role": "assistant", "model": model,
			"content": []object{}, "usage": object{"input_tokens": 1000, "output_tokens": 1},
		}},
		object{"type": "content_block_start", "index": 0, "content_block": block},
		object{"type": "content_block_delta", "index": 0, "delta": delta},
		object{"type": "content_block_stop", "index": 0},
		object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": object{"output_tokens": 50}},
		object{"type": "message_stop"})
}

// streamResponse takes NAMESPACE.TOOL for a tool in a namespace, and an input of "text" for one that takes free text.
func streamResponse(w io.Writer, _, id string, next call) {
	item := object{"type": "function_call", "call_id": id, "name": next.tool, "arguments": mustJSON(next.input)}
	if namespace, name, found := strings.Cut(next.tool, "."); found {
		item["namespace"], item["name"] = namespace, name
	} else if text := next.input["text"]; text != nil {
		item = object{"type": "custom_tool_call", "call_id": id, "name": next.tool, "input": text}
	} else if next.tool == "" {
		item = object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": "Done."}}}
	}
	streamEvents(w,
		object{"type": "response.created", "response": object{"id": id}},
		object{"type": "response.output_item.done", "item": item},
		object{"type": "response.completed", "response": object{"id": id, "usage": object{"input_tokens": 1000, "output_tokens": 50, "total_tokens": 1050}}})
}

func streamContent(w io.Writer, _, _ string, next call) {
	part := object{"text": "Done."}
	if next.tool != "" {
		part = object{"functionCall": object{"name": next.tool, "args": next.input}}
	}
	_, _ = fmt.Fprintf(w, "data: %s\n\n", mustJSON(object{
		"candidates":    []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}},
		"usageMetadata": object{"promptTokenCount": 1000, "candidatesTokenCount": 50, "totalTokenCount": 1050},
	}))
}

func streamEvents(w io.Writer, events ...object) {
	for _, event := range events {
		_, _ = fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event["type"], mustJSON(event))
	}
}

func mustJSON(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}
