package mcp

import (
	"encoding/json"
	"fmt"
	"maps"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/bdsl-lang/bdsl/internal/safetext"
	"github.com/bdsl-lang/bdsl/internal/wire"
)

const (
	// serverPatience is how long a client has to give a server the input that it wants, without a new verdict.
	serverPatience = time.Hour
	// longestShown is how much of a call's arguments a question shows.
	longestShown = 2000
	questionKey  = "bdsl"
)

// A resumption is how a client repeats a call that needed input. It holds the whole call, so a state is of no use with another.
type resumption struct{ tool, arguments, state string }

func (r *request) resumption(state string) resumption {
	return resumption{r.params.Name, string(encode(decode(r.params.Arguments))), state}
}

type paused struct {
	*request
	until time.Time
}

func (p *proxy) pause(r *request, state string, patience time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	maps.DeleteFunc(p.paused, func(_ resumption, old paused) bool { return time.Now().After(old.until) })
	p.paused[r.resumption(state)] = paused{r, time.Now().Add(patience)}
}

// govern runs a call, stops it or asks about it.
func (p *proxy) govern(r *request) {
	if (r.params.RequestState != "" || r.params.InputResponses != nil) && p.resume(r) {
		return
	}
	p.mu.Lock()
	tool := p.tools[r.params.Name]
	p.mu.Unlock()
	canAsk := p.elicited
	if r.params.stateless() {
		canAsk = r.params.Meta.Capabilities.elicits()
	}
	r.call = p.newCall(p.serverName(), &r.params, hintsOf(tool))
	switch verdict := p.decide(r.call, canAsk); verdict.Action {
	case wire.Block:
		p.stop(r, verdict.Reason)
	case wire.Ask:
		p.ask(r, verdict.Reason, time.Duration(verdict.AskTimeoutMS)*time.Millisecond)
	default:
		p.forward(r)
	}
}

// hintsOf leaves out a server's claims that a tool is harmless, so that no policy can be misled by one.
func hintsOf(tool *sdk.Tool) (hints []string) {
	if tool == nil || tool.Annotations == nil {
		return nil
	}
	a := tool.Annotations
	if a.DestructiveHint != nil && *a.DestructiveHint && !a.ReadOnlyHint {
		hints = append(hints, "destructive")
	}
	if a.OpenWorldHint != nil && *a.OpenWorldHint {
		hints = append(hints, "open-world")
	}
	return hints
}

// resume carries on with a call that was paused, by us or by the server. Any other is to be decided afresh.
func (p *proxy) resume(r *request) bool {
	state, answer := r.params.RequestState, r.params.InputResponses[questionKey]
	earlier := take(p, p.paused, r.resumption(state))
	live := time.Now().Before(earlier.until)
	if isOurs(state) {
		var before params
		if live {
			before = earlier.params
		}
		r.restore(before)
	}
	if !live {
		return false
	}
	if r.call = earlier.call; isOurs(state) {
		p.settle(r, answer)
	} else {
		p.forward(r)
	}
	return true
}

// restore takes our round out of a repeated call, which leaves it as the server expects it.
func (r *request) restore(before params) {
	fields, _ := decode(r.Params).(object)
	r.params.RequestState, r.params.InputResponses = before.RequestState, before.InputResponses
	delete(fields, "requestState")
	delete(fields, "inputResponses")
	if before.RequestState != "" {
		fields["requestState"] = before.RequestState
	}
	if before.InputResponses != nil {
		fields["inputResponses"] = before.InputResponses
	}
	r.Params = encode(fields)
}

func (p *proxy) ask(r *request, reason string, patience time.Duration) {
	// A client may accept an empty form by itself, so there is a box to tick.
	question := object{
		"message": fmt.Sprintf("%s\n\n%s %s", reason, safetext.Line(r.call.Tool), safetext.Line(safetext.Cut(string(r.params.Arguments), longestShown))),
		"requestedSchema": object{
			"type": "object", "required": []string{"approve"},
			"properties": object{"approve": object{"type": "boolean", "title": "Run this call"}},
		},
	}
	token := newToken()
	if r.params.stateless() {
		question["mode"] = "form"
		p.pause(r, token, patience)
		p.respond(r, object{"resultType": inputRequired, "requestState": token, "inputRequests": object{questionKey: object{"method": elicit, "params": question}}}, nil)
		return
	}
	id, _ := jsonrpc.MakeID(token)
	p.mu.Lock()
	p.asking[id] = r
	p.mu.Unlock()
	p.tell(&jsonrpc.Request{ID: id, Method: elicit, Params: encode(question)})
	time.AfterFunc(patience, func() {
		if p.withdraw(id) {
			p.settle(r, nil)
		}
	})
}

// withdraw takes a question back, unless it is too late.
func (p *proxy) withdraw(question jsonrpc.ID) bool {
	if take(p, p.asking, question) == nil {
		return false
	}
	p.tell(&jsonrpc.Request{Method: cancelled, Params: encode(object{"requestId": question.Raw()})})
	return true
}

// cancel forgets a request, and reports whether it was still ours, so that the server need not hear.
func (p *proxy) cancel(id jsonrpc.ID) bool {
	p.mu.Lock()
	delete(p.pending, id)
	asking := maps.Clone(p.asking)
	p.mu.Unlock()
	for question, r := range asking {
		if r.ID == id {
			return p.withdraw(question)
		}
	}
	return false
}

// settle acts on the result of a question. Only a yes or a no teaches.
func (p *proxy) settle(r *request, result json.RawMessage) {
	var answer sdk.ElicitResult
	_ = json.Unmarshal(result, &answer) // then it is no answer
	approve, ticked := answer.Content["approve"].(bool)
	switch {
	case answer.Action == "accept" && approve:
		p.answer(r.call, true)
		p.forward(r)
	case answer.Action == "accept" && ticked, answer.Action == "decline":
		p.answer(r.call, false)
		p.stop(r, r.call.reason+" The user said no.")
	default:
		p.stop(r, p.unanswered(r.call))
	}
}

// stop gives the reason as the tool's failure, which a model reads, and not as an error of the protocol.
func (p *proxy) stop(r *request, reason string) { p.respond(r, r.failure(reason), nil) }

func (r *request) failure(text string) object {
	result := object{"content": []any{object{"type": "text", "text": text}}, "isError": true}
	if r.params.stateless() {
		result["resultType"] = "complete"
	}
	return result
}
