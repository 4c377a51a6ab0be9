package store

import (
	"bytes"
	"fmt"
	"io/fs"
	"iter"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/internal/reach"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
)

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func open(t testing.TB, dir string) *Store {
	t.Helper()
	s, err := Open(dir)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	return s
}

func call(session, id, action string, at time.Time) *engine.Record {
	return &engine.Record{
		Time:   at,
		Event:  wire.Event{Type: wire.Call, Session: session, ID: id, Tool: "Bash", Input: map[string]any{"command": "ls é"}},
		Reply:  wire.Reply{Action: action, Cause: "rule", Features: wire.Features{{Name: "kind", Value: "shell"}}, EU: map[string]float64{"ask": -0.5}},
		Change: []byte{0, 1, 2},
	}
}

func evidence(key, kind string, yes, no float64, at time.Time) engine.Evidence {
	return engine.Evidence{Key: key, Time: at, Tally: engine.Tally{Belief: "wanted", Context: map[string]string{"kind": kind}, Yes: yes, No: no}}
}

func answer(e engine.Evidence) *engine.Record {
	return &engine.Record{Time: e.Time, Event: wire.Event{Type: wire.Answer, Session: "s", ID: e.Key, Approve: new(e.Yes > 0)}, Evidence: []engine.Evidence{e}}
}

func all[T any](t testing.TB, items iter.Seq2[*T, error]) (list []T) {
	t.Helper()
	for item, err := range items {
		require.NoError(t, err)
		list = append(list, *item)
	}
	return list
}

func sessionIn(t testing.TB, log engine.Log, name string) []engine.Record {
	t.Helper()
	return all(t, log.Session(engine.Part{Session: name}))
}

func read(t *testing.T, path string) []byte {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

func TestConcurrentAppendsAreAllKeptInSessionOrder(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a state?#%20é")
	s := open(t, dir)
	var clients sync.WaitGroup
	for client := range 8 {
		clients.Go(func() {
			for i := range 100 {
				assert.NoError(t, s.Append(call(fmt.Sprint(client), fmt.Sprint(i), wire.Proceed, noon)))
			}
		})
	}
	clients.Wait()
	reader, err := OpenReadOnly(dir)
	require.NoError(t, err)
	defer reader.Close()
	assert.Len(t, all(t, reader.Records(Filter{})), 800)
	assert.Len(t, all(t, reader.Records(Filter{NewestFirst: true, Limit: 600})), 600)
	session := sessionIn(t, reader, "3")
	require.Len(t, session, 100)
	for i, r := range session {
		assert.Equal(t, fmt.Sprint(i), r.Event.ID)
	}
	assert.Error(t, reader.Append(call("s", "1", wire.Ask, noon)))
	require.NoError(t, s.Close())
	assert.ErrorIs(t, s.Append(call("s", "1", wire.Ask, noon)), errClosed)
}

func TestFilters(t *testing.T) {
	s := open(t, t.TempDir())
	for _, r := range []*engine.Record{
		call("a", "1", wire.Proceed, noon),
		call("b", "1", wire.Ask, noon.Add(90*time.Minute)),
		call("a", "2", wire.Block, noon.Add(100*time.Minute)),
		answer(evidence("k", "shell", 1, 0, noon.Add(5*time.Hour))),
		call("a", "3", wire.Proceed, noon.Add(time.Minute)), // the clock was put back
	} {
		require.NoError(t, s.Append(r))
	}
	for _, test := range []struct {
		filter Filter
		want   []int64
	}{
		{Filter{Session: "a"}, []int64{1, 3, 5}},
		{Filter{Session: "a' OR '1'='1"}, nil},
		{Filter{ID: "1"}, []int64{1, 2}},
		{Filter{Types: []string{wire.Answer}}, []int64{4}},
		{Filter{Actions: []string{wire.Ask, wire.Block}, NewestFirst: true}, []int64{3, 2}},
		{Filter{Tool: "Bash", Cause: "rule", After: 1, Before: 5}, []int64{2, 3}},
		{Filter{Since: noon.Add(95 * time.Minute)}, []int64{3, 4}},
		{Filter{Since: noon.Add(time.Second), After: 2}, []int64{3, 4, 5}},
		{Filter{Since: noon.Add(9 * time.Hour)}, nil},
		{Filter{Limit: 2}, []int64{1, 2}},
	} {
		assert.Equal(t, test.want, seqs(all(t, s.Records(test.filter))), "%+v", test.filter)
	}
	record, err := s.Record(3)
	require.NoError(t, err)
	assert.Equal(t, wire.Block, record.Reply.Action)
	for _, seq := range []int64{-1, 0, 6} {
		_, err = s.Record(seq)
		assert.ErrorIs(t, err, ErrNoRecord)
	}
}

func seqs(records []engine.Record) (list []int64) {
	for _, r := range records {
		list = append(list, r.Seq)
	}
	return list
}

func TestExpiryKeepsEvidenceAndWhatLiveSessionsNeed(t *testing.T) {
	s := open(t, t.TempDir())
	for i := range 300 {
		require.NoError(t, s.Append(call("over", fmt.Sprint(i), wire.Ask, noon)))
	}
	require.NoError(t, s.Append(answer(evidence("k", "shell", 1, 0, noon))))
	require.NoError(t, s.Append(call("live", "old", wire.Ask, noon)))
	require.NoError(t, s.Append(call("live", "new", wire.Ask, noon.Add(48*time.Hour))))
	require.NoError(t, s.writer.pack(t.Context(), 0))
	var packed []byte
	require.NoError(t, s.readers.QueryRow(`SELECT contents FROM blocks`).Scan(&packed))
	require.NoError(t, s.SetCheckpoint("live", engine.Checkpoint{Seq: 303, Records: 2, Data: []byte("ls é")}))

	require.NoError(t, s.Expire(t.Context(), noon.Add(24*time.Hour)))
	assert.Equal(t, []int64{303}, seqs(all(t, s.Records(Filter{}))))
	over := sessionIn(t, s, "over")
	assert.Empty(t, over)
	live := sessionIn(t, s, "live")
	require.Len(t, live, 2)
	assert.Equal(t, engine.Record{Seq: 302, Time: noon, Event: wire.Event{Type: wire.Call, Session: "live", ID: "old"}, Change: []byte{0, 1, 2}}, live[0])

	require.NoError(t, s.Expire(t.Context(), noon.Add(72*time.Hour)))
	assert.Empty(t, all(t, s.Records(Filter{})))
	assert.Empty(t, sessionIn(t, s, "live"))
	assert.Len(t, all(t, s.Evidence()), 1)
	next := call("s", "1", wire.Ask, noon.Add(96*time.Hour))
	require.NoError(t, s.Append(next))
	assert.EqualValues(t, 304, next.Seq, "a number is never given twice")

	files := append(read(t, s.path), read(t, s.path+"-wal")...)
	assert.Equal(t, 1, bytes.Count(files, []byte("ls é")), "expired text is wiped from the files")
	assert.False(t, bytes.Contains(files, packed[:min(len(packed), 200)]), "and so is what was packed")
}

func TestExpiryKeepsALossARefusalAndAWithdrawal(t *testing.T) {
	s := open(t, t.TempDir())
	events := []wire.Event{
		{Type: wire.Result, Session: "s", ID: "1", Incomplete: true},
		{Type: wire.Answer, Session: "s", ID: "2", Approve: new(false)},
		{Type: wire.Answer, Session: "s", ID: "2", Approve: new(true), Belief: "tidy"},
		{Type: wire.Allow, Session: "s", ID: "3", Withdraw: true},
	}
	for _, event := range events {
		event.Cwd = "/app"
		require.NoError(t, s.Append(&engine.Record{Time: noon, Event: event, Change: []byte("{}")}))
	}
	require.NoError(t, s.Append(call("s", "new", wire.Ask, noon.Add(48*time.Hour))))

	require.NoError(t, s.Expire(t.Context(), noon.Add(24*time.Hour)))
	left := sessionIn(t, s, "s")
	for i, event := range events {
		assert.Equal(t, event, left[i].Event)
	}
}

func TestABadRecordFailsAlone(t *testing.T) {
	s := open(t, t.TempDir())
	assert.ErrorIs(t, s.Append(answer(evidence("k", "shell", math.NaN(), 0, noon))), ErrBadEvidence)
	assert.Empty(t, s.Health().Error)
	assert.NoError(t, s.Append(call("s\x00\xff", "1", wire.Ask, noon)))
	session := sessionIn(t, s, "s\x00\xff")
	assert.Len(t, session, 1)
}

func TestAFullDiskFailsWritesUntilThereIsRoom(t *testing.T) {
	s := open(t, t.TempDir())
	require.NoError(t, s.writer.exec(`PRAGMA max_page_count = 1`))
	var err error
	kept := 0
	for ; err == nil; kept++ {
		err = s.Append(answer(evidence(fmt.Sprint(kept), "shell", 1, 0, noon)))
	}
	assert.ErrorContains(t, err, "full")
	assert.Contains(t, s.Health().Error, "full")
	assert.Len(t, all(t, s.Evidence()), kept-1)

	require.NoError(t, s.writer.exec(`PRAGMA max_page_count = 100000`))
	require.NoError(t, s.Append(call("s", "1", wire.Ask, noon)))
	assert.Equal(t, Health{Failures: 1}, s.Health())
}

func TestAStoreThatCannotBeUsedIsLeftAsItIs(t *testing.T) {
	whole := read(t, "testdata/v1.db")
	overwrite := func(at int, data []byte) []byte {
		damaged := bytes.Clone(whole)
		copy(damaged[at:], data)
		return damaged
	}
	for name, test := range map[string]struct {
		data, log []byte
		want      string
	}{
		"not a database":  {data: bytes.Repeat([]byte("junk"), 2000), want: "damaged"},
		"cut short":       {data: whole[:len(whole)/2], want: "damaged"},
		"a bad page":      {data: overwrite(pageSize, bytes.Repeat([]byte{0xff}, pageSize)), want: "damaged"},
		"only a log":      {data: []byte{}, log: []byte("frames"), want: "damaged"},
		"a newer schema":  {data: overwrite(60, []byte{0, 0, 0, 99}), want: "upgrade bdsl"},
		"somebody else's": {data: overwrite(60, []byte{0, 0, 0, 0}), want: "another program"},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), fileName)
			require.NoError(t, os.WriteFile(path, test.data, 0o600))
			require.NoError(t, os.WriteFile(path+"-wal", test.log, 0o600))
			_, err := Open(filepath.Dir(path))
			assert.ErrorContains(t, err, test.want)
			assert.Equal(t, test.data, read(t, path))
			assert.Equal(t, string(test.log), string(read(t, path+"-wal")))
		})
	}
}

func TestDamageFoundLaterStopsAllWriting(t *testing.T) {
	s := open(t, t.TempDir())
	require.NoError(t, s.Append(call("s", "1", wire.Ask, noon)))
	require.NoError(t, s.writer.exec(`UPDATE records SET body = 'junk'`))
	before := read(t, s.path)
	_, err := s.Record(1)
	assert.ErrorIs(t, err, ErrDamaged)
	assert.ErrorIs(t, s.Append(call("t", "1", wire.Ask, noon)), ErrDamaged)
	assert.Contains(t, s.Health().Error, "damaged")
	require.NoError(t, s.Close())
	assert.Equal(t, before, read(t, s.path))
}

func TestTheFolderIsPrivateAndHasOneDaemon(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "state")
	_, err := OpenReadOnly(dir)
	assert.ErrorIs(t, err, fs.ErrNotExist)
	require.NoError(t, os.Mkdir(dir, 0o755))

	release, err := Claim(dir)
	require.NoError(t, err)
	_, err = Claim(dir)
	assert.ErrorIs(t, err, reach.ErrLocked)
	release()
	release, err = Claim(dir)
	require.NoError(t, err)
	release()

	tokens := make([]string, 8)
	var starters sync.WaitGroup
	for i := range tokens {
		starters.Go(func() {
			tokens[i], _ = Token(dir)
			if s, err := Open(dir); assert.NoError(t, err) {
				assert.NoError(t, s.Append(call("s", "1", wire.Ask, noon)))
				assert.NoError(t, s.Close())
			}
		})
	}
	starters.Wait()
	for _, token := range tokens {
		assert.Equal(t, string(read(t, filepath.Join(dir, "token"))), token)
	}
	key, err := Key(dir)
	require.NoError(t, err)
	assert.NotEqual(t, tokens[0], string(key))

	if runtime.GOOS != "windows" {
		require.NoError(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
			assert.Zero(t, info.Mode().Perm()&0o077, path)
			return err
		}))
	}
}

func BenchmarkAppend(b *testing.B) {
	s := open(b, b.TempDir())
	var clients atomic.Int64
	b.SetParallelism(max(1, 8/runtime.GOMAXPROCS(0)))
	b.RunParallel(func(pb *testing.PB) {
		session := fmt.Sprint("session-", clients.Add(1))
		for pb.Next() {
			if err := s.Append(call(session, "toolu_01", wire.Proceed, noon)); err != nil {
				b.Error(err)
			}
		}
	})
}
