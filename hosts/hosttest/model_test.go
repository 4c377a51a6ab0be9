//go:build hosts

package hosttest

import (
	"encoding/json"
	"fmt"
	"net/http"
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

// A model serves Anthropic's and OpenAI's streaming APIs. The test supplies its side of the conversation.
type model struct {
	requests chan request
	calls    chan call
}

// thinkingTime lets a host write its transcript between requests, as it can with a real model.
const thinkingTime = 300 * time.Millisecond

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	anthropic := strings.HasSuffix(r.URL.Path, "/messages")
	var asked request
	if json.NewDecoder(r.Body).Decode(&asked) != nil || !anthropic && !strings.HasSuffix(r.URL.Path, "/chat/completions") {
		http.NotFound(w, r)
		return
	}
	var next call
	// Requests with no tools are for titles and the like.
	if len(asked.Tools) > 0 {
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
	id, input := fmt.Sprintf("call%d", time.Now().UnixNano()), mustJSON(next.input)
	if anthropic {
		block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": "Done."}, "end_turn"
		if next.tool != "" {
			block = object{"type": "tool_use", "id": id, "name": next.tool, "input": object{}}
			delta, stop = object{"type": "input_json_delta", "partial_json": input}, "tool_use"
		}
		streamAnthropic(w, object{"id": "msg" + id, "role": "assistant", "model": asked.Model}, block, delta, stop)
		return
	}
	delta, stop := object{"role": "assistant", "content": "Done."}, "stop"
	if next.tool != "" {
		use := object{"index": 0, "id": id, "type": "function", "function": object{"name": next.tool, "arguments": input}}
		delta, stop = object{"role": "assistant", "tool_calls": []object{use}}, "tool_calls"
	}
	_, _ = fmt.Fprintf(w, "data: %s\n\ndata: %s\n\ndata: [DONE]\n\n",
		mustJSON(object{"id": id, "choices": []object{{"index": 0, "delta": delta}}}),
		mustJSON(object{
			"id": id, "choices": []object{{"index": 0, "delta": object{}, "finish_reason": stop}},
			"usage": object{"prompt_tokens": 1000, "completion_tokens": 50, "total_tokens": 1050},
		}))
}

func streamAnthropic(w http.ResponseWriter, message, block, delta object, stop string) {
	message["type"], message["content"], message["usage"] = "message", []object{}, object{"input_tokens": 1000, "output_tokens": 1}
	for _, event := range []object{
		{"type": "message_start", "message": message},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": object{"output_tokens": 50}},
		{"type": "message_stop"},
	} {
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
