package claudecode

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/hosts/transcript"
	"github.com/bdsl-lang/bdsl/internal/wire"
)

// answers finds the person's recent answers. No hook carries one, so they are read from the transcript.
//
// The engine counts a repeated answer once, but a stale one would undo a correction made since with
// `bdsl feedback`. So each hook looks back only as far as an earlier one may not have seen.
func (p *payload) answers() (found []wire.Event) {
	size, prompt := transcript.LongTail, p.PromptID
	calling := IsGate(p.Event)
	if calling {
		size = transcript.ShortTail
	}
	// A new prompt or an exit reads the last prompt's answers only if no Stop hook did,
	// as after a "no" in the terminal: then the transcript ends in a result.
	afterPrompt := p.Event == "UserPromptSubmit" || p.Event == "SessionEnd"
	sawResult := false
	for line := range transcript.LastLines(p.agentTranscript(), size) {
		if bytes.Contains(line, []byte(`"tool_result"`)) {
			if afterPrompt && !sawResult {
				prompt = promptOf(line)
			}
			if sawResult = true; !bytes.Contains(line, []byte(prompt)) {
				break
			}
			if answer, ok := answerIn(line); ok {
				found = append(found, answer)
			}
		} else if bytes.Contains(line, []byte(`"type":"assistant"`)) && (calling && sawResult || afterPrompt && !sawResult) {
			break
		}
	}
	slices.Reverse(found)
	return found
}

func promptOf(line []byte) string {
	var row struct{ PromptID string }
	_ = json.Unmarshal(line, &row)
	return row.PromptID
}

func (p *payload) agentTranscript() string {
	if p.Agent == "" {
		return p.Transcript
	}
	return strings.TrimSuffix(p.Transcript, ".jsonl") + "/subagents/agent-" + p.Agent + ".jsonl"
}

// answerIn reads a row that holds a tool's result. Its toolDenialKind is no use: a denial with nobody
// to ask is "user-rejected" too.
func answerIn(line []byte) (answer wire.Event, ok bool) {
	if !bytes.Contains(line, []byte(`"user_`)) && !bytes.Contains(line, []byte(`"toolDenialByPerson"`)) {
		return answer, false
	}
	var row struct {
		Message struct {
			Content []struct {
				Call string `json:"tool_use_id"`
			}
		}
		ToolDenialByPerson bool
		PermissionDecision struct{ Source, ReasonType string }
	}
	if json.Unmarshal(line, &row) != nil || len(row.Message.Content) == 0 {
		return answer, false
	}
	// What a saved rule or a mode decides is also put down to the user.
	source, reason := row.PermissionDecision.Source, row.PermissionDecision.ReasonType
	live := reason == "" || reason == "hook"
	yes := live && (source == "user_temporary" || source == "user_permanent")
	no := row.ToolDenialByPerson || live && source == "user_reject"
	// The row does not say whose prompt it was, and a "keep planning" says nothing of our verdict.
	return wire.Event{Type: wire.Answer, ID: row.Message.Content[0].Call, Approve: &yes, IfAsked: true}, yes != no
}
