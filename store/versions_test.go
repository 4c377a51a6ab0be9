package store

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
)

var update = flag.Bool("update", false, "write testdata's store of the current version")

func TestEveryVersionOpens(t *testing.T) {
	records := []engine.Record{*call("s", "1", wire.Ask, noon), *answer(evidence("1", "shell", 1, 0, noon))}
	records[0].Seq, records[1].Seq = 1, 2
	policy := map[string][]byte{"my.bdsl": []byte("(define harm-cost 9)")}
	if *update {
		dir := t.TempDir()
		s := open(t, dir)
		require.NoError(t, s.Append(&records[0]))
		require.NoError(t, s.Append(&records[1]))
		require.NoError(t, s.writer.pack(t.Context(), 1))
		require.NoError(t, s.SetLastGood("/policy", policy))
		require.NoError(t, s.Close())
		require.NoError(t, os.WriteFile(fmt.Sprintf("testdata/v%d.db", len(migrations)), read(t, filepath.Join(dir, fileName)), 0o644))
	}
	for version := 1; version <= len(migrations); version++ {
		dir := sample(t, version)
		reader, err := OpenReadOnly(dir)
		require.NoError(t, err)
		defer reader.Close()
		check := func(s *Store) {
			assert.Equal(t, records, sessionIn(t, s, "s"))
			assert.Equal(t, records[1].Evidence, all(t, s.Evidence()))
			files, err := s.LastGood("/policy")
			require.NoError(t, err)
			assert.Equal(t, policy, files)
			_, err = s.Checkpoint("s", 0)
			assert.NoError(t, err)
		}
		check(reader)
		s := open(t, dir)
		check(s)
		require.NoError(t, s.writer.pack(t.Context(), 2))
		check(s)
		check(reader)
		next := answer(evidence("2", "shell", 0, 1, noon))
		assert.NoError(t, s.Append(next))
		assert.EqualValues(t, 3, next.Seq)
	}
}

// sample returns a state folder with a copy of a version's store.
func sample(t *testing.T, version int) string {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, fileName), read(t, fmt.Sprintf("testdata/v%d.db", version)), 0o600))
	return dir
}

func TestALongStoreOfVersion1IsPackedWhole(t *testing.T) {
	dir := sample(t, 1)
	db, err := openDatabase(filepath.Join(dir, fileName), "")
	require.NoError(t, err)
	// Copies of its call, with gaps, and with both of the things that version 1 left of an expired record.
	_, err = db.Exec(`WITH RECURSIVE n(seq) AS (SELECT 300 UNION ALL SELECT seq + 1 FROM n WHERE seq < 1000)
		INSERT INTO records SELECT n.seq, time + n.seq, session, type, id, tool, action, cause, body, change FROM n, records WHERE records.seq = 1 AND n.seq % 7;
		UPDATE records SET body = '{"event":{"type":"call","session":"s","id":"1"}}', type = '', id = '', tool = '', action = '', cause = '' WHERE seq BETWEEN 300 AND 400;
		UPDATE records SET session = '', change = NULL, body = '{}', type = '', id = '', tool = '', action = '', cause = '' WHERE seq = 1000`)
	require.NoError(t, errors.Join(err, db.Close()))
	reader, err := OpenReadOnly(dir)
	require.NoError(t, err)
	defer reader.Close()
	listed, session := all(t, reader.Records(Filter{})), sessionIn(t, reader, "s")
	require.Len(t, listed, 2+514)
	require.Len(t, session, 2+514+86)

	s := open(t, dir)
	require.NoError(t, s.writer.pack(t.Context(), 0))
	var waiting, indexes int
	require.NoError(t, s.readers.QueryRow(`SELECT count(*), (SELECT count(*) FROM sqlite_schema WHERE name = 'records_by_session') FROM records`).Scan(&waiting, &indexes))
	assert.Less(t, waiting, blockLength)
	assert.Zero(t, indexes)
	assert.Equal(t, listed, all(t, reader.Records(Filter{})))
	assert.Equal(t, session, sessionIn(t, reader, "s"))
	next := call("s", "1", wire.Ask, noon)
	require.NoError(t, s.Append(next))
	assert.EqualValues(t, 1001, next.Seq)
}
