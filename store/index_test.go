package store

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"modernc.org/sqlite"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
)

func catchUp(t testing.TB, s *Store) {
	for left := int64(1); left > 0; {
		var err error
		left, err = s.Index()
		require.NoError(t, err)
	}
}

func found(t testing.TB, s *Store, q Search) (numbers []int64) {
	catchUp(t, s)
	hits, err := s.Search(q, 100)
	require.NoError(t, err)
	for _, hit := range hits {
		numbers = append(numbers, hit.Seq)
	}
	return numbers
}

func ran(session, command, action string, at time.Time) *engine.Record {
	r := call(session, command, action, at)
	r.Event.Input = map[string]any{"command": command}
	return r
}

func TestSearch(t *testing.T) {
	s := open(t, t.TempDir())
	push := ran("a", "git push --force", wire.Ask, noon)
	push.Reply.Rule = "rewrite-history"
	prompt := &engine.Record{Time: noon, Event: wire.Event{Type: wire.User, Session: "a", Text: "Push the CAFÉ menu", Cwd: "/shop", Host: "pi"}}
	said := &engine.Record{Time: noon, Event: wire.Event{Type: wire.Allow, Session: "a", ID: push.Event.ID}}
	for _, r := range []*engine.Record{prompt, push, ran("b", "kubectl get pods", wire.Proceed, noon), said} {
		require.NoError(t, s.Append(r))
	}
	for q, want := range map[Search][]int64{
		{}: {3, 2, 1}, {Text: "push"}: {2, 1}, {Text: "café"}: {1}, {Text: "--force git"}: {2}, {Text: "kube"}: {3},
		{Text: `push" OR "pods`}: nil, {Text: `"*`}: nil, {Text: "push", Session: "b"}: nil,
		{Tool: "bash"}: {3, 2}, {Rule: "rewrite-history"}: {2}, {Rule: "rewrite"}: nil, {Verdict: wire.Proceed}: {3}, {Stops: true}: {2},
		{Session: "a", OldestFirst: true}: {1, 2}, {After: 1, Before: 3}: {2},
	} {
		assert.Equal(t, want, found(t, s, q), "%+v", q)
	}
	hits, err := s.Search(Search{Stops: true}, 1)
	require.NoError(t, err)
	assert.Equal(t, []*engine.Record{said}, hits[0].Feedback)
	sessions, err := s.Sessions("", 3, 10)
	require.NoError(t, err)
	assert.Equal(t, []Summary{{"a", "/shop", "pi", "Push the CAFÉ menu", 2, noon, 1, 1, 1}}, sessions)
}

func TestIndexFollowsExpiry(t *testing.T) {
	s, later := open(t, t.TempDir()), noon.Add(48*time.Hour)
	for _, r := range []*engine.Record{ran("bygone", "zebra", wire.Ask, noon), ran("s", "quokka", wire.Ask, noon), ran("s", "walrus", wire.Proceed, later)} {
		require.NoError(t, s.Append(r))
	}
	catchUp(t, s)
	require.NoError(t, s.Expire(t.Context(), later))
	assert.Equal(t, []int64{3}, found(t, s, Search{}))
	sessions, err := s.Sessions("", 0, 10)
	require.NoError(t, err)
	assert.Equal(t, []Summary{{Name: "s", Last: 3, Time: later, Calls: 1}}, sessions)
	paths, _ := filepath.Glob(s.indexPath() + "*")
	require.Len(t, paths, 1)
	files := string(read(t, paths[0]))
	assert.Contains(t, files, "alrus")
	assert.NotRegexp(t, "ebra|uokka|bygone", files)
}

func TestReleasedStoreIsIndexedWhateverIndexIsThere(t *testing.T) {
	other := open(t, t.TempDir())
	require.NoError(t, other.Append(ran("other", "zebra", wire.Ask, noon.Add(time.Minute))))
	catchUp(t, other)
	require.NoError(t, other.Close())
	for name, index := range map[string][]byte{"none": nil, "damaged": []byte("this is no database, nor anything like one"), "another store's": read(t, other.indexPath())} {
		dir := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(dir, fileName), read(t, "testdata/v1.db"), 0o600))
		if index != nil {
			require.NoError(t, os.WriteFile(filepath.Join(dir, indexName), index, 0o600))
		}
		s := open(t, dir)
		assert.Equal(t, []int64{1}, found(t, s, Search{Text: "ls é"}), name)
		assert.Empty(t, found(t, s, Search{Text: "zebra"}), name)
	}
}

// longLog has sessions of 20 calls, of which the very first is the only one that says needle.
func longLog(t testing.TB, calls int) *Store {
	s := open(t, t.TempDir())
	require.NoError(t, s.write(committed, func(w *writer) error {
		for i := range calls {
			r := ran(fmt.Sprint("s", i/20), fmt.Sprintf("go test ./part%d", i%5000), []string{wire.Ask, wire.Proceed, wire.Proceed}[i%3], noon)
			if i == 0 {
				r.Event.Input, r.Reply.Rule = "go needle", "rare"
			}
			body, err := encodeBody(r)
			require.NoError(t, err)
			require.NoError(t, w.insert(entry{r, string(body), outlineOf(r)}))
		}
		return nil
	}))
	catchUp(t, s)
	return s
}

func lookups(t testing.TB, s *Store) map[string]func() {
	all := map[string]func(){"sessions": func() {
		sessions, err := s.Sessions("", 0, 50)
		require.NoError(t, err)
		require.Len(t, sessions, 50)
	}}
	for name, q := range map[string]Search{
		"latest": {}, "rare word": {Text: "needle"}, "common word": {Text: "test"}, "both": {Text: "go needle"}, "start of a word": {Text: "need"},
		"tool and verdict": {Tool: "Bash", Verdict: wire.Ask}, "rule": {Rule: "rare"}, "one session": {Session: "s3"},
	} {
		all[name] = func() {
			hits, err := s.Search(q, 100)
			require.NoError(t, err)
			require.NotEmpty(t, hits)
		}
	}
	return all
}

// pagesRead returns how many pages a database's one connection has asked for since the last call.
func pagesRead(t *testing.T, db *sql.DB) (pages int) {
	conn, err := db.Conn(t.Context())
	require.NoError(t, err)
	defer conn.Close()
	require.NoError(t, conn.Raw(func(driver any) error {
		for _, op := range []sqlite.DBStatusOp{sqlite.DBStatusCacheHit, sqlite.DBStatusCacheMiss} {
			n, _, err := driver.(sqlite.DBStatus).Status(op, true)
			require.NoError(t, err)
			pages += n
		}
		return nil
	}))
	return pages
}

func TestSearchReadsLittleOfALongLog(t *testing.T) {
	work := func(calls int) map[string]int {
		s, pages := longLog(t, calls), map[string]int{}
		s.readers.SetMaxOpenConns(1)
		for name, lookup := range lookups(t, s) {
			before := func() int { return pagesRead(t, s.index.db) + pagesRead(t, s.readers) }
			before()
			lookup()
			pages[name] = before()
		}
		return pages
	}
	short, long := work(1000), work(100_000)
	t.Log(short, long)
	for name := range short {
		// The trees are deeper, and FTS5 has more segments to look in. A scan would read ten thousand pages.
		assert.Less(t, long[name], 2*short[name]+300, name)
	}
}

func BenchmarkSearch(b *testing.B) {
	for _, calls := range []int{1000, 100_000} {
		s := longLog(b, calls)
		index, _ := os.Stat(s.indexPath())
		for name, lookup := range lookups(b, s) {
			b.Run(fmt.Sprint(name, "/", calls), func(b *testing.B) {
				for b.Loop() {
					lookup()
				}
				b.ReportMetric(float64(index.Size())/float64(calls), "index-B/call")
			})
		}
	}
}
