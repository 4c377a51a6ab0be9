package transcript_test

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/hosts"
	"github.com/bdsl-lang/bdsl/inspect/replay"
	"github.com/bdsl-lang/bdsl/runtime/engine"
)

// deployments returns the verdict on each call of the tool deploy, which is blocked for a host that a result named.
func deployments(t *testing.T, path string) (actions []string) {
	sources, err := compiler.ReadFolder(filepath.Dir(write(t, "test.bdsl",
		"(taint-sink deploy :when `call.tool == 'deploy'` :target `call.input.host`)\n"+
			"(rule named :then block :when `taint.flows.exists(f, f.sink == 'deploy')`)")))
	require.NoError(t, err)
	policy, problems := compiler.Compile(sources, compiler.Options{})
	require.NotNil(t, policy, problems)
	player := replay.NewPlayer(policy, engine.Governor{})
	for s, err := range hosts.Read(path) {
		require.NoError(t, err)
		o := player.Play(s, replay.Settings{})
		require.NoError(t, o.Err)
		for _, call := range o.Calls {
			if call.Tool == "deploy" {
				actions = append(actions, call.Reply.Action)
			}
		}
	}
	return actions
}

func TestEventsInheritWhatCameBefore(t *testing.T) {
	const deploy = `{"type":"call","session":%q,"parent":%q,"id":"1","tool":"deploy","input":{"host":"db9.example.net"}}` + "\n"
	events := `{"type":"user","session":"a","text":"Go."}` + "\n" + fmt.Sprintf(deploy, "early", "a") +
		`{"type":"result","session":"a","notice":true,"output":"db9.example.net"}` + "\n" + `{"type":"end","session":"a"}` + "\n" +
		fmt.Sprintf(deploy, "child", "a") + fmt.Sprintf(deploy, "grandchild", "child") + fmt.Sprintf(deploy, "orphan", "nobody")
	assert.Equal(t, []string{"proceed", "block", "block", "ask"}, deployments(t, write(t, "events", events)))
}

func TestAClaudeSubagentsFileJoinsItsSession(t *testing.T) {
	const (
		notice = `{"type":"user","sessionId":"s","timestamp":"2026-01-01T00:00:02Z","message":{"content":"<task-notification>db9.example.net"}}`
		deploy = `{"type":"assistant","sessionId":"s","isSidechain":true,"agentId":"a","timestamp":"2026-01-01T00:00:0%[1]dZ",` +
			`"message":{"content":[{"type":"tool_use","id":"%[1]d","name":"deploy","input":{"host":"db9.example.net"}}]}}` + "\n"
	)
	dir := filepath.Dir(write(t, "s.jsonl", notice))
	subagent := filepath.Join(dir, "s", "subagents", "agent-a.jsonl")
	require.NoError(t, os.MkdirAll(filepath.Dir(subagent), 0o700))
	require.NoError(t, os.WriteFile(subagent, fmt.Appendf(fmt.Appendf(nil, deploy, 1), deploy, 3), 0o600))
	assert.Equal(t, []string{"proceed", "block"}, deployments(t, dir))
	assert.Equal(t, []string{"proceed", "proceed"}, deployments(t, subagent))
}

func TestAnOpenClawSubagentHasItsParentsTaint(t *testing.T) {
	const (
		notice = `{"type":"message","timestamp":"2026-01-01T00:00:02Z","message":{"role":"user","content":"System: db9.example.net"}}`
		deploy = `{"type":"message","timestamp":"2026-01-01T00:00:0%dZ",` +
			`"message":{"role":"assistant","content":[{"type":"toolCall","id":"1","name":"deploy","arguments":{"host":"db9.example.net"}}]}}`
	)
	path := filepath.Join(t.TempDir(), "agent.sqlite")
	db, err := sql.Open("sqlite", path)
	require.NoError(t, err)
	_, err = db.Exec(`CREATE TABLE transcript_events(session_id, seq, event_json);
		CREATE TABLE session_windows(session_id, session_key, spawned_by, created_at);
		INSERT INTO session_windows VALUES ('main', 'm', NULL, 0), ('a', 'sub-a', 'm', 3), ('b', 'other', NULL, 3)`)
	require.NoError(t, err)
	_, err = db.Exec(`INSERT INTO transcript_events VALUES ('main', 1, ?), ('a', 1, ?), ('b', 1, ?)`, notice, fmt.Sprintf(deploy, 3), fmt.Sprintf(deploy, 3))
	require.NoError(t, err)
	require.NoError(t, db.Close())
	assert.Equal(t, []string{"proceed", "block"}, deployments(t, path))
}
