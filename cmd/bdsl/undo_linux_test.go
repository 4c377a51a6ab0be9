package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/bdsl-lang/bdsl/internal/wire"
)

var lossRounds = flag.Int("losses", 40, "how many random trees each test of undo tries")

// A mishap puts a call to a site's daemon, and returns the reply, if one came. It may replace the daemon.
type mishap func(s *site, daemon **served, random *rand.Rand, call *wire.Event) wire.Reply

// Whatever befalls the daemon, each file that a call destroys is in git, or undo restores it, or the call is stopped.
func TestNoOnlyCopyIsLost(t *testing.T) {
	for seed, test := range []struct {
		name string
		mishap
	}{{"undisturbed", undisturbed}, {"killed", killed}, {"disk full", diskFull}} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			s.write("my.bdsl", "(define save-max-seconds 20)")
			daemon, stops, saves := s.serve(), 0, 0
			var checks []func()
			for round := range *lossRounds {
				random := rand.New(rand.NewPCG(uint64(seed), uint64(round)))
				tree := newTree(t, random, filepath.Join(s.dir, fmt.Sprint("app", round)))
				loss := tree.randomLoss()
				call := &wire.Event{Type: wire.Call, Session: fmt.Sprint(round), Cwd: tree.root, Home: s.dir, Tool: loss.tool, Input: loss.input}
				reply := test.mishap(s, &daemon, random, call)
				if reply.Action != wire.Proceed {
					stops++
					t.Logf("round %d: %v: %s", round, loss.input, reply.Reason)
					continue
				}
				if onlyCopies := tree.suffer(loss); len(onlyCopies) > 0 {
					saves++
					checks = append(checks, func() { tree.checkUndo(s.state, onlyCopies, fmt.Sprint("round ", round, ": ", loss.input)) })
				}
			}
			t.Logf("%d of %d calls were stopped, and %d went ahead with only copies", stops, *lossRounds, saves)
			// At the end, so that what was saved has been through every later mishap.
			daemon.kill()
			for _, check := range checks {
				check()
			}
			assert.Greater(t, saves, *lossRounds/5, "stopping every call would pass too")
		})
	}
}

func (t *madeUpTree) checkUndo(state string, want map[string]string, what string) {
	undo := exec.Command("bdsl", "undo", "--state", state)
	undo.Dir = t.root
	output, err := undo.CombinedOutput()
	assert.NoError(t, err, "%s: %s", what, output)
	for name, was := range want {
		assert.Equal(t, was, t.look(name), "%s: %s", what, name)
	}
}

func undisturbed(s *site, daemon **served, _ *rand.Rand, call *wire.Event) wire.Reply {
	return (*daemon).mustPost(s, call)
}

// killed strikes at one call in three: just after the reply, or else while saved files are being committed.
func killed(s *site, daemon **served, random *rand.Rand, call *wire.Event) wire.Reply {
	if random.IntN(3) > 0 {
		return (*daemon).mustPost(s, call)
	}
	replies, victim := make(chan wire.Reply, 1), *daemon
	go func() {
		reply, _ := victim.post(call) // without one, the call does not run
		replies <- reply
	}()
	for early := random.IntN(2) == 0; len(replies) == 0; time.Sleep(50 * time.Microsecond) {
		if journal, err := os.Stat(filepath.Join(s.state, "saved.db-journal")); early && err == nil && journal.Size() > 0 {
			break
		}
	}
	victim.kill()
	reply := <-replies
	*daemon = s.serve()
	return reply
}

// diskFull lets the daemon's files grow by a random amount, past which writes fail as on a full disk.
func diskFull(s *site, daemon **served, random *rand.Rand, call *wire.Event) wire.Reply {
	size := random.Uint64N(1 << (10 + random.IntN(10)))
	if info, err := os.Stat(filepath.Join(s.state, "saved.db")); err == nil {
		size += uint64(info.Size())
	}
	require.NoError(s, unix.Prlimit((*daemon).process.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: unix.RLIM_INFINITY}, nil))
	return (*daemon).mustPost(s, call)
}

// Each round times the reply to a call that removes 1,000 new source files of 2 kB, and then cp -a and sync.
// The best round of each counts, since a sync also waits for what other processes have written.
func BenchmarkSaveBesideCopy(b *testing.B) {
	s := newSite(b)
	daemon, tree := s.serve(), newTree(b, rand.New(rand.NewPCG(0, 0)), filepath.Join(s.dir, "app"))
	source, err := os.ReadFile("../../docs/language.md")
	require.NoError(b, err)
	saving, copying := time.Hour, time.Hour
	for round := 0; b.Loop(); round++ {
		for i := range 1000 {
			file := tree.at(fmt.Sprintf("many/%d/%d.md", i%20, i))
			require.NoError(b, os.MkdirAll(filepath.Dir(file), 0o755))
			require.NoError(b, os.WriteFile(file, fmt.Appendf(nil, "%d %d %s", round, i, source[tree.IntN(len(source)-2000):][:2000]), 0o644))
		}
		unix.Sync()
		start := time.Now()
		reply := daemon.mustPost(b, &wire.Event{Type: wire.Call, Session: fmt.Sprint(round), Cwd: tree.root, Tool: "Bash", Input: map[string]any{"command": "rm -r many"}})
		saved := time.Now()
		require.NoError(b, exec.Command("cp", "-a", tree.at("many"), filepath.Join(s.dir, fmt.Sprint("copy", round))).Run())
		unix.Sync()
		saving, copying = min(saving, saved.Sub(start)), min(copying, time.Since(saved))
		require.NotNil(b, reply.Saved, reply.Reason)
		require.Equal(b, 1000, reply.Saved.Files, reply.Reason)
	}
	b.ReportMetric(float64(saving), "ns/op")
	b.ReportMetric(float64(copying), "cp-ns/op")
	b.ReportMetric(float64(saving)/float64(copying), "x-cp")
}
