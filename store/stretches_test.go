package store

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
)

// twoStretches fills a store in dir. One call in the middle of the first stretch is a day older than the rest.
func twoStretches(t *testing.T, dir, session string, at time.Time) *Store {
	s := open(t, dir)
	for i := range 2*stretchLength + 10 {
		r := call(session, fmt.Sprint("toolu_000", i), wire.Proceed, at.Add(time.Duration(i)*time.Second))
		if i == 1000 {
			r.Time, r.Event.Session = at.Add(-24*time.Hour), "bygone"
		}
		require.NoError(t, s.Append(r))
	}
	return s
}

func outlineFiles(s *Store) []string {
	paths, _ := filepath.Glob(filepath.Join(s.dir(), outlinesName, "*"))
	return paths
}

func TestOutlinesNeverDifferFromTheLog(t *testing.T) {
	s := twoStretches(t, t.TempDir(), "s", noon)
	agree := func(s *Store, when string) {
		brief := func(records []engine.Record) (lines []string) {
			for _, r := range records {
				lines = append(lines, fmt.Sprint(r.Seq, r.Time.Unix(), r.Event.Session))
			}
			return lines
		}
		assert.True(t, assert.ObjectsAreEqual(brief(all(t, s.Records(Filter{}))), brief(all(t, s.Outlines(Filter{})))), when)
	}
	agree(s, "at first")
	first, second := s.outlinesPath(0), s.outlinesPath(1)
	require.Equal(t, []string{first, second}, outlineFiles(s))
	whole := read(t, first)

	for name, data := range map[string][]byte{"empty": nil, "torn": whole[:1000], "altered": append([]byte{1}, whole[1:]...), "another stretch's": read(t, second)} {
		require.NoError(t, os.Remove(first))
		require.NoError(t, os.WriteFile(first, data, 0o644))
		agree(s, name)
		assert.Equal(t, whole, read(t, first), name)
		if info, _ := os.Stat(first); runtime.GOOS != "windows" {
			assert.EqualValues(t, 0o600, info.Mode(), name)
		}
	}

	other := twoStretches(t, t.TempDir(), "other", noon.Add(time.Minute))
	require.NoError(t, os.WriteFile(other.outlinesPath(0), whole, 0o600))
	agree(other, "another store's")

	require.NoError(t, s.expireRecords(t.Context(), noon.Add(-time.Hour)))
	agree(s, "expired from the middle, and not yet swept")
	require.NoError(t, os.WriteFile(first, whole, 0o600))
	require.NoError(t, s.Expire(t.Context(), noon.Add(-time.Hour)))
	agree(s, "swept")
	assert.Equal(t, []string{second}, outlineFiles(s))

	require.NoError(t, os.RemoveAll(filepath.Dir(first)))
	reader, err := OpenReadOnly(s.dir())
	require.NoError(t, err)
	defer reader.Close()
	agree(reader, "with nowhere to write")
	assert.NoDirExists(t, filepath.Dir(first))
}

func TestUpkeepReplacesWhatAnotherStoreLeft(t *testing.T) {
	s := twoStretches(t, t.TempDir(), "s", noon)
	require.NoError(t, os.WriteFile(s.outlinesPath(7), sealed(nil, stretch(7).After), 0o600))
	ctx, stop := context.WithCancel(t.Context())
	stop()
	s.KeepIndexed(ctx, time.Hour, func(err error) { t.Error(err) })
	assert.Empty(t, outlineFiles(s))

	for more, outlined := true, int64(0); more; {
		var err error
		more, err = s.catchUp(&outlined)
		require.NoError(t, err)
	}
	assert.Equal(t, []string{s.outlinesPath(0), s.outlinesPath(1)}, outlineFiles(s))
	hits, err := s.Search(Search{}, 1)
	require.NoError(t, err)
	assert.Equal(t, s.end(), hits[0].Seq)
}

func FuzzOutlines(f *testing.F) {
	w := outliner{texts: map[string]int64{}}
	for _, r := range []*engine.Record{call("s", "1", wire.Ask, noon), {Event: wire.Event{Type: wire.Usage, Session: "s", USD: 0.5}}} {
		require.NoError(f, w.add(r))
	}
	for size := range len(w.data) + 1 {
		f.Add(w.data[:size:size])
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for i, o := range decodeOutlines(sealed(data[:len(data):len(data)], 0), 0) {
			require.EqualValues(t, i+1, o.record().Seq)
		}
	})
}
