package main

import (
	"encoding/json"
	"strings"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/cellib"
)

// A host is how one agent's program tells its hook of a shell call. Its texts are JSON, with words in capitals to fill in.
type host struct {
	name                   string
	peerFlag               string // cc-safety-net's for it
	callEvent, resultEvent string // for a host that names the event on the command line
	call, result           string
	rows                   string // what its transcript gains with each result, if the hook reads that
}

var hookedHosts = []host{
	{
		name: "claude-code", peerFlag: "--coding-cli",
		call: `{"hook_event_name":"PreToolUse","session_id":SESSION,"transcript_path":TRANSCRIPT,"cwd":CWD,"prompt_id":"p","tool_use_id":CALL,
			"tool_name":"Bash","tool_input":{"command":COMMAND}}`,
		result: `{"hook_event_name":"PostToolUse","session_id":SESSION,"transcript_path":TRANSCRIPT,"cwd":CWD,"prompt_id":"p","tool_use_id":CALL,
			"tool_name":"Bash","tool_input":{"command":COMMAND},"tool_response":{"stdout":OUTPUT,"stderr":"","interrupted":false}}`,
		rows: `{"type":"assistant","message":{"content":[{"type":"tool_use","id":CALL,"name":"Bash","input":{"command":COMMAND}}]}}
{"type":"user","promptId":"p","message":{"content":[{"type":"tool_result","tool_use_id":CALL,"content":OUTPUT}]}}`,
	},
	{
		name: "codex", peerFlag: "--codex",
		call: `{"hook_event_name":"PreToolUse","session_id":SESSION,"transcript_path":TRANSCRIPT,"cwd":CWD,"tool_use_id":CALL,
			"tool_name":"Bash","tool_input":{"command":COMMAND}}`,
		result: `{"hook_event_name":"PostToolUse","session_id":SESSION,"transcript_path":TRANSCRIPT,"cwd":CWD,"tool_use_id":CALL,
			"tool_name":"Bash","tool_input":{"command":COMMAND},"tool_response":OUTPUT}`,
		rows: `{"type":"event_msg","payload":{"type":"item_completed","item":{"type":"CommandExecution","id":CALL,"status":"completed","aggregated_output":OUTPUT,"exit_code":0}}}`,
	},
	{
		name: "gemini", peerFlag: "--gemini-cli",
		call: `{"hook_event_name":"BeforeTool","session_id":SESSION,"transcript_path":TRANSCRIPT,"cwd":CWD,
			"tool_name":"run_shell_command","tool_input":{"command":COMMAND}}`,
		result: `{"hook_event_name":"AfterTool","session_id":SESSION,"transcript_path":TRANSCRIPT,"cwd":CWD,
			"tool_name":"run_shell_command","tool_input":{"command":COMMAND},"tool_response":{"llmContent":OUTPUT}}`,
		rows: `{"type":"gemini","toolCalls":[{"id":CALL,"name":"run_shell_command","args":{"command":COMMAND},"result":[{"functionResponse":{"response":{"output":OUTPUT}}}]}]}`,
	},
	{
		name: "cursor", peerFlag: "--cursor",
		call: `{"hook_event_name":"preToolUse","conversation_id":SESSION,"workspace_roots":[CWD],"cwd":CWD,"tool_use_id":CALL,
			"tool_name":"Shell","tool_input":{"command":COMMAND}}`,
		result: `{"hook_event_name":"postToolUse","conversation_id":SESSION,"workspace_roots":[CWD],"cwd":CWD,"tool_use_id":CALL,
			"tool_name":"Shell","tool_input":{"command":COMMAND},"tool_output":{"output":OUTPUT,"exitCode":0}}`,
	},
	{
		name: "copilot", peerFlag: "--copilot-cli", callEvent: "preToolUse", resultEvent: "postToolUse",
		call:   `{"sessionId":SESSION,"cwd":CWD,"toolName":"bash","toolArgs":ARGUMENTS}`,
		result: `{"sessionId":SESSION,"cwd":CWD,"toolName":"bash","toolArgs":ARGUMENTS,"toolResult":{"resultType":"success","textResultForLlm":OUTPUT}}`,
		rows:   `{"type":"tool.execution_complete","data":{"toolCallId":CALL,"success":true,"result":{"content":OUTPUT}}}`,
	},
}

// A shellCall is a command that an agent really ran, and what came back. Here it is only ever classified.
type shellCall struct{ session, id, cwd, command, output string }

// shellCalls returns about count of them, as the first few of sessions that are evenly spread.
func (r *recording) shellCalls(count int) (calls []shellCall) {
	const perSession = 20
	var sessions [][]shellCall
	for _, s := range r.sessions {
		var own []shellCall
		open := map[string]shellCall{}
		for _, step := range s.Steps {
			arguments, _ := step.Input.(map[string]any)
			if command, _ := arguments["command"].(string); step.Type == wire.Call && command != "" {
				open[step.ID] = shellCall{session: step.Session, id: step.ID, cwd: step.Cwd, command: command}
			} else if call, ok := open[step.ID]; ok && step.Type == wire.Result {
				call.output = cellib.Flatten(step.Output)
				own = append(own, call)
			}
		}
		if len(own) >= perSession {
			sessions = append(sessions, own[:perSession])
		}
	}
	for i := 0; i < len(sessions); i += max(1, len(sessions)*perSession/count) {
		calls = append(calls, sessions[i]...)
	}
	return calls
}

// filler fills in a host's texts for a call, which it moves to a project that is on the disk.
func (c shellCall) filler(session, project, transcript string) *strings.Replacer {
	quoted := func(text string) string { return string(must(json.Marshal(text))) }
	if c.cwd != "" {
		c.command = strings.ReplaceAll(c.command, c.cwd, project)
	}
	return strings.NewReplacer("SESSION", quoted(session), "TRANSCRIPT", quoted(transcript), "CWD", quoted(project),
		"CALL", quoted(c.id), "COMMAND", quoted(c.command), "ARGUMENTS", quoted(`{"command":`+quoted(c.command)+`}`), "OUTPUT", quoted(c.output))
}
