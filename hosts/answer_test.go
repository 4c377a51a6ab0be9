package hosts

import (
	"bytes"
	"encoding/json"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/compiler/load"
	"github.com/bdsl-lang/bdsl/hosts/relay"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/internal/wire/caller"
	"github.com/bdsl-lang/bdsl/internal/wire/wirejson"
	"github.com/bdsl-lang/bdsl/runtime/engine"
)

// A strict governor blocks every call, once it has crashed so many times.
type strict struct {
	crashes int
	events  []wire.Event
}

func (g *strict) Handle(event *wire.Event) (wire.Reply, error) {
	if g.crashes--; g.crashes >= 0 {
		panic("a fault")
	}
	if g.events = append(g.events, *event); event.Type == wire.Call {
		return wire.Reply{Action: wire.Block, Reason: "Not this."}, nil
	}
	return wire.Reply{}, nil
}

func (*strict) Rank(*wire.Event, []any) ([]engine.Ranked, error) { return nil, nil }
func (*strict) ProjectAt(engine.Whereabouts) *load.Project       { return nil }

// answer returns what a hook prints, for a user whose every folder is dir.
func (g *strict) answer(t *testing.T, dir, format, event, payload string) string {
	hook := caller.Hook{Format: format, Event: event, Config: dir, Home: dir, Dir: dir, Copilot: dir}
	hook.Host = format
	output, err := Answer(relay.New(hook, dir, g, Governed()), []byte(payload))
	require.NoError(t, err)
	text, err := wirejson.Marshal(output)
	require.NoError(t, err)
	return string(text)
}

func TestAResultIsWithheldAfterACrash(t *testing.T) {
	for format, payload := range map[string]string{
		"claude-code": `{"hook_event_name":"PostToolUse","tool_response":{"stdout":"SECRET"}}`,
		"codex":       `{"hook_event_name":"PostToolUse","tool_response":"SECRET"}`,
		"gemini":      `{"hook_event_name":"AfterTool","tool_response":{"llmContent":"SECRET"}}`,
		"cursor":      `{"hook_event_name":"postToolUse","tool_name":"MCP:get","tool_output":"SECRET"}`,
		"copilot":     `{"toolResult":{"textResultForLlm":"SECRET"}}`,
		"event":       `{"type":"result","output":"SECRET"}`,
	} {
		for _, crashes := range []int{1, 2} {
			g := &strict{crashes: crashes}
			printed := g.answer(t, t.TempDir(), format, "postToolUse", payload)
			assert.Regexp(t, `\[withheld: .*crashed`, printed, format)
			assert.NotContains(t, printed, "SECRET", format)
			require.Len(t, g.events, 1, format)
			assert.NotEmpty(t, g.events[0].Exceeded, "the session's taint is incomplete")
		}
	}

	read := `{"hook_event_name":"PostToolUse","tool_response":{"type":"text","file":{"content":"SECRET"}}}`
	assert.Contains(t, (&strict{crashes: 1}).answer(t, t.TempDir(), "claude-code", "", read), `{"file":{"content":"[withheld`, "in its own shape")
}

func TestACrashEndsNoSessionAndLetsNoCallThrough(t *testing.T) {
	g, dir := &strict{crashes: 1}, t.TempDir()
	g.answer(t, dir, "claude-code", "", `{"hook_event_name":"SessionEnd","transcript_path":"gone"}`)
	assert.Empty(t, g.events)
	for crashes := range 4 {
		assert.Contains(t, (&strict{crashes: crashes}).answer(t, dir, "claude-code", "", `{"hook_event_name":"PreToolUse"}`), `"deny"`)
	}
	_, err := Answer(relay.New(caller.Hook{Format: "event", Config: dir}, dir, &strict{crashes: 9}, nil), nil)
	assert.ErrorIs(t, err, errCrashed)
}

// FuzzAnswer gives any bytes to a host's hook, with any transcript beside them.
func FuzzAnswer(f *testing.F) {
	formats := append(Hooked(), "event")
	events := []string{"preToolUse", "postToolUse", "postToolUseFailure", "userPromptSubmitted", "agentStop"}
	names := regexp.MustCompile(`("(?:transcript_path|sessionId)":)"[^"]*"`)
	for i, format := range formats {
		var rows []byte
		for _, pattern := range []string{"transcript/testdata/" + format + ".jsonl", "testdata/" + format + "/chats/*.jsonl"} {
			for line := range linesOf(f, pattern) {
				if len(rows) < 4<<10 {
					rows = append(rows, line...)
				}
			}
		}
		n := 0
		for payload := range linesOf(f, "testdata/"+format+"/*.json*") {
			f.Add(uint8(i), uint8(n%len(events)), names.ReplaceAllString(string(payload), `$1"t"`), rows)
			n++
		}
	}
	f.Add(uint8(slices.Index(formats, "cursor")), uint8(0), `{"hook_event_name":"beforeMCPExecution","conversation_id":"c","tool_name":"a","tool_input":"{\"b\":1}"}`, []byte{})
	f.Add(uint8(slices.Index(formats, "event")), uint8(0), `{"type":"call","session":"s","tool":"Bash","input":{"command":"ls"},"connect":true}`, []byte{})

	dir := f.TempDir()
	copilots := filepath.Join(dir, "session-state", "t")
	require.NoError(f, os.MkdirAll(copilots, 0o700))
	confine := strings.NewReplacer("/", "_", `\u002f`, "_", `\u002F`, "_") // so that no path leads out of dir
	f.Fuzz(func(t *testing.T, host, event uint8, payload string, rows []byte) {
		for _, path := range []string{filepath.Join(dir, "t"), filepath.Join(copilots, "events.jsonl")} {
			require.NoError(t, os.WriteFile(path, rows, 0o600))
		}
		_ = os.Remove(filepath.Join(copilots, "bdsl.read"))
		g := &strict{}
		printed := g.answer(t, dir, formats[int(host)%len(formats)], events[int(event)%len(events)], confine.Replace(payload))
		for _, event := range g.events {
			require.NotContains(t, event.Exceeded, errCrashed.Error())
			require.Contains(t, wire.Types(), event.Type)
			if event.Type == wire.Call {
				require.Regexp(t, `"(deny|block)"`, printed)
			}
		}
		if !json.Valid([]byte(strings.TrimPrefix(payload, "\ufeff"))) && !strings.ContainsAny(payload, `"`) && formats[int(host)%len(formats)] != "copilot" {
			require.Contains(t, printed, "Not this.", "what names no event may have been a call")
		}
	})
}

func linesOf(t testing.TB, pattern string) iter.Seq[[]byte] {
	paths, err := filepath.Glob(pattern)
	require.NoError(t, err)
	var all []byte
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		all = fmt.Appendf(all, "%s\n", bytes.TrimSpace(text))
	}
	return bytes.Lines(all)
}
