package transcript_test

import (
	"database/sql"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/hosts"
)

func TestOpenCodeDatabase(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("XDG_CONFIG_HOME", dir)
	require.NoError(t, os.Mkdir(filepath.Join(dir, "opencode"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "opencode", "opencode.jsonc"), []byte(`{"mcp": {"my-demo": {}}} // mine`), 0o600))
	db, err := sql.Open("sqlite", filepath.Join(dir, "opencode.db"))
	require.NoError(t, err)
	_, err = db.Exec(readFile(t, "testdata/opencode.sql"))
	require.NoError(t, err)
	require.NoError(t, db.Close())
	assert.Equal(t, readFile(t, "testdata/opencode.want"), outline(dir))
	checkSubagentHasPast(t, dir)
}

func TestCopilotSubagent(t *testing.T) { checkSubagentHasPast(t, "testdata/copilot.jsonl") }

// checkSubagentHasPast wants the second session to start from the first, as it was at the call that set the task.
func checkSubagentHasPast(t *testing.T, path string) {
	var ids []string
	for s, err := range hosts.Read(path) {
		require.NoError(t, err)
		if ids = append(ids, s.ID); len(ids) == 2 {
			assert.Equal(t, ids[0], s.Steps[0].Parent)
			past := s.Steps[0].Past
			require.NotEmpty(t, past)
			assert.Equal(t, "task", past[len(past)-1].Tool)
		}
	}
	assert.Len(t, ids, 2)
}
