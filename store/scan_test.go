package store

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
)

func oneOf[T any](random *rand.Rand, values ...T) T { return values[random.IntN(len(values))] }

// Packing goes on in the background while this reads.
func TestFiltersPickWhatAListWould(t *testing.T) {
	s, random := open(t, t.TempDir()), rand.New(rand.NewPCG(1, 2))
	var list []engine.Record
	minute := 0
	for round := range 30 {
		for range random.IntN(100) {
			minute++
			session := fmt.Sprint("session-", minute/200+random.IntN(3))
			r := call(session, oneOf(random, "1", "toolu_0001", "toolu_0002", session), oneOf(random, wire.Proceed, wire.Ask), noon.Add(time.Duration(minute+random.IntN(9))*time.Minute))
			r.Event.Type, r.Reply.Rule = oneOf(random, wire.Call, wire.Call, wire.Usage), oneOf(random, "", "a")
			require.NoError(t, s.Append(r))
			list = append(list, *r)
		}
		if round%7 == 6 {
			cutoff := noon.Add(time.Duration(oneOf(random, minute/3, minute/2, minute-5)) * time.Minute)
			require.NoError(t, s.Expire(t.Context(), cutoff))
			list = slices.DeleteFunc(list, func(r engine.Record) bool { return r.Time.Before(cutoff) })
		}
		for range 12 {
			seq := random.Int64N(int64(minute + 1))
			f := Filter{
				Session: oneOf(random, "", "", fmt.Sprint("session-", minute/200)), ID: oneOf(random, "", "", "1", "toolu_0001"), Rule: oneOf(random, "", "a"),
				Types: oneOf(random, nil, []string{wire.Usage}), Since: oneOf(random, time.Time{}, noon.Add(time.Duration(random.IntN(minute+1))*time.Minute)),
				After: oneOf(random, 0, seq), Before: oneOf(random, 0, seq+random.Int64N(300)), NewestFirst: random.IntN(2) == 0, Limit: oneOf(random, 0, 1, 150),
			}
			var want []engine.Record
			for _, r := range list {
				if cmp.Or(f.Session, r.Event.Session) == r.Event.Session && cmp.Or(f.ID, r.Event.ID) == r.Event.ID && cmp.Or(f.Rule, r.Reply.Rule) == r.Reply.Rule &&
					(f.Types == nil || f.Types[0] == r.Event.Type) && !r.Time.Before(f.Since) && r.Seq > f.After && (f.Before == 0 || r.Seq < f.Before) {
					want = append(want, r)
				}
			}
			if f.NewestFirst {
				slices.Reverse(want)
			}
			want = want[:min(len(want), cmp.Or(f.Limit, len(want)))]
			require.Equal(t, want, all(t, s.Records(f)), "%+v", f)
			require.Equal(t, seqs(want), seqs(all(t, s.Outlines(f))), "%+v", f)
		}
	}
}

func TestAScanMissesNothingThatIsPackedUnderIt(t *testing.T) {
	for _, newestFirst := range []bool{false, true} {
		s := open(t, t.TempDir())
		s.writer.packing.Lock()
		for range 3 * rowsPerPage {
			require.NoError(t, s.Append(call("s", "1", wire.Ask, noon)))
		}
		seen := map[int64]int{}
		for record, err := range s.Records(Filter{NewestFirst: newestFirst}) {
			require.NoError(t, err)
			if len(seen) == 0 {
				s.writer.packing.Unlock()
				require.NoError(t, s.writer.pack(t.Context(), 3*rowsPerPage))
			}
			seen[record.Seq]++
			require.Equal(t, 1, seen[record.Seq])
		}
		assert.Len(t, seen, 3*rowsPerPage)
	}
}

func TestADamagedBlockIsReported(t *testing.T) {
	for _, column := range []string{"outlines", "contents"} {
		s := open(t, t.TempDir())
		require.NoError(t, s.Append(call("s", "1", wire.Ask, noon)))
		require.NoError(t, s.writer.pack(t.Context(), 1))
		require.NoError(t, s.writer.exec(fmt.Sprintf(`UPDATE blocks SET %s = substr(%[1]s, 1, length(%[1]s) - 1)`, column)))
		_, err := s.Record(1)
		assert.ErrorIs(t, err, ErrDamaged, column)
	}
}

func TestOldCheckpointsAreKeptAsFarAsTheyArePaidFor(t *testing.T) {
	s, data := open(t, t.TempDir()), make([]byte, 250*checkpointBudget)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	for n := 100; n <= 1000; n += 100 {
		require.NoError(t, s.SetCheckpoint("s", engine.Checkpoint{Seq: int64(n), Records: n, Data: data}))
	}
	for before, want := range map[int64]int64{0: 1000, 1000: 900, 900: 600, 600: 300, 300: 0} {
		c, err := s.Checkpoint("s", before)
		require.NoError(t, err)
		assert.Equal(t, want, c.Seq)
	}
}

func FuzzBlock(f *testing.F) {
	body, err := encodeBody(&engine.Record{Event: wire.Event{Type: wire.Usage, USD: 0.5}})
	require.NoError(f, err)
	packed, err := encodeBlock([]row{{seq: 1, session: "s", body: body}, {seq: 2, session: "s", body: body, change: []byte("{}")}})
	require.NoError(f, err)
	outlines, _ := decompressor().DecodeAll(packed.outlines, nil)
	contents, _ := decompressor().DecodeAll(packed.contents, nil)
	f.Add(outlines, contents)
	f.Fuzz(func(t *testing.T, outlines, contents []byte) {
		var u unpacker
		rows, err := u.outlines(compressor().EncodeAll(outlines, nil))
		if err == nil {
			require.NotEmpty(t, rows)
			err = u.fill(compressor().EncodeAll(contents, nil))
		}
		if err != nil {
			require.ErrorIs(t, err, ErrDamaged)
		}
	})
}
