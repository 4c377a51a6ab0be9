package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/store"
)

var soak = flag.Bool("soak", false, "run the soak tests at full size")

func sized(short, full int) int {
	if *soak {
		return full
	}
	return short
}

func TestSoakKills(t *testing.T) {
	const clients, sessionLength = 8, 50
	rounds := sized(3, 100)
	eventOf := func(client, n int) *wire.Event {
		return sessionEvent(client+clients*(n/sessionLength), n%sessionLength)
	}
	// A refusal outweighs only the approvals before it, so answers take turns, and the log has their order.
	var answering sync.Mutex
	post := func(daemon *served, event *wire.Event) (wire.Reply, error) {
		if event.Type == wire.Answer {
			answering.Lock()
			defer answering.Unlock()
		}
		return daemon.post(event)
	}
	// Each client goes on from its first event that was not acknowledged, until a request fails or it reaches its end.
	run := func(daemon *served, features [][]wire.Features, end func(client int) int, acknowledged func()) error {
		var group errgroup.Group
		for client := range clients {
			group.Go(func() error {
				for len(features[client]) < end(client) {
					reply, err := post(daemon, eventOf(client, len(features[client])))
					if err != nil {
						return err
					}
					features[client] = append(features[client], reply.Features)
					acknowledged()
				}
				return nil
			})
		}
		return group.Wait()
	}

	killed, features := newSite(t), make([][]wire.Features, clients)
	random := rand.New(rand.NewPCG(1, 1))
	for range rounds {
		daemon := killed.serve()
		var left atomic.Int64
		left.Store(100 + random.Int64N(int64(sized(100, 3000))))
		err := run(daemon, features, func(int) int { return 1 << 30 }, func() {
			if left.Add(-1) == 0 {
				daemon.kill()
			}
		})
		require.LessOrEqual(t, left.Load(), int64(0), "a request failed before the kill: %v", err)
	}
	// The events in flight at the last kill are sent again, as a client would.
	ends := make([]int, clients)
	for client := range ends {
		ends[client] = len(features[client]) + 1
	}
	end := func(client int) int { return ends[client] }
	survivor := killed.serve()
	require.NoError(t, run(survivor, features, end, func() {}))

	log, err := os.Stat(filepath.Join(killed.state, "store.db-wal"))
	require.NoError(t, err)
	assert.Less(t, log.Size(), int64(100<<20), "crashes do not pile up in SQLite's log")
	journal, err := store.OpenReadOnly(killed.state)
	require.NoError(t, err)
	defer journal.Close()
	sent := map[[3]string][2]int{}
	for client := range clients {
		for n := range ends[client] {
			event := eventOf(client, n)
			sent[[3]string{event.Session, event.Type, event.ID}] = [2]int{client, n}
		}
	}
	steady, total := newSite(t).serve(), len(sent)
	for record, err := range journal.Records(store.Filter{}) {
		require.NoError(t, err)
		key := [3]string{record.Event.Session, record.Event.Type, record.Event.ID}
		place, once := sent[key]
		require.True(t, once, "%v is stored twice", key)
		delete(sent, key)
		client, n := place[0], place[1]
		require.Equal(t, steady.mustPost(t, eventOf(client, n)).Features, features[client][n], "features of %v", key)
	}
	require.Empty(t, sent, "these were acknowledged, and not stored")
	compared := 0
	for n := 1; n < 200; n += 10 {
		probe := sessionEvent(-n, 1)
		want, got := steady.mustPost(t, probe), survivor.mustPost(t, probe)
		assert.InDeltaMapValues(t, want.Beliefs, got.Beliefs, 1e-9)
		compared += len(want.Beliefs)
	}
	require.NotZero(t, compared)
	t.Logf("%d kills, %d events acknowledged, each stored once; %d beliefs compared", rounds, total, compared)
}

// versionedPolicy has a feature, a rule and a dial that each tell its version.
func versionedPolicy(version int) string {
	return fmt.Sprintf("(dial version %[1]d)\n"+
		"(feature edition (cases (v%[1]d `call.tool == 'probe'`) (other else)))\n"+
		"(feature fresh-%[1]d (cases (yes `call.tool == 'never-%[1]d'`) (no else)) :informs wanted)\n"+
		"(rule rule-%[1]d :then block :when `call.tool == 'probe' && dials['version'] == %[1]d.0` :reason \"Version %[1]d.\")\n", version)
}

func TestSoakReloads(t *testing.T) {
	const clients = 16
	saves := sized(20, 1000)
	site := newSite(t)
	site.write("my.bdsl", versionedPolicy(0))
	daemon := site.serve()

	wanted := func(session string) float64 {
		return daemon.mustPost(t, &wire.Event{Type: wire.Call, Session: session, ID: "1", Tool: "Bash", Input: map[string]any{"command": "make"}}).Beliefs["wanted"]
	}
	untaught := wanted("first")
	daemon.mustPost(t, &wire.Event{Type: wire.Answer, Session: "first", ID: "1", Approve: new(false)})
	taught := wanted("second")
	require.Less(t, taught, untaught)

	var saved, live, requests atomic.Int64 // the latest version written, and the latest seen in the status
	var finished atomic.Bool
	var versionOf sync.Map // by hash
	var group errgroup.Group
	for client := range clients {
		group.Go(func() error {
			for n := 0; !finished.Load(); n++ {
				oldest, session := live.Load(), fmt.Sprint(client, "-", n/10)
				reply, err := daemon.post(&wire.Event{Type: wire.Call, Session: session, ID: fmt.Sprint(n), Tool: "probe", Input: n})
				if err == nil && n%10 == 9 {
					_, err = daemon.post(&wire.Event{Type: wire.End, Session: session})
				}
				if err != nil {
					return err
				}
				var version int64
				_, _ = fmt.Sscanf(reply.Reason, "Version %d.", &version)
				first, _ := versionOf.LoadOrStore(reply.Policy, version)
				if reply.Rule != fmt.Sprint("rule-", version) || reply.Features.Get("edition") != fmt.Sprint("v", version) ||
					first != version || version < oldest || version > saved.Load() {
					return fmt.Errorf("with versions %d to %d live: %+v", oldest, saved.Load(), reply)
				}
				requests.Add(1)
			}
			return nil
		})
	}
	defer finished.Store(true)

	var goroutines, heaps []float64
	var previous loaded
	for version := 1; version <= saves; version++ {
		text, broken := versionedPolicy(version), version%10 == 5
		if broken {
			text += []string{"(rule", "(test \"fails\" (call \"probe\" `{}`) (want proceed))"}[version/10%2]
		} else {
			saved.Store(int64(version))
		}
		status, err := daemon.save(filepath.Join(site.policy, "my.bdsl"), text)
		require.NoError(t, err)
		require.Equal(t, broken, status.Error != "", status.Error)
		require.Equal(t, broken, status.Policy == previous.Policy)
		previous = status
		live.Store(saved.Load())
		goroutines = append(goroutines, daemon.metric(t, "go_goroutines"))
		heaps = append(heaps, daemon.metric(t, "go_gc_heap_live_bytes")/1e6)
	}
	finished.Store(true)
	require.NoError(t, group.Wait())
	assert.InDelta(t, taught, wanted("last"), 1e-9, "the answer still counts")
	require.NoError(t, daemon.stop())

	early, late := func(xs []float64) float64 { return median(xs[saves/5 : 2*saves/5]) }, func(xs []float64) float64 { return median(xs[4*saves/5:]) }
	assert.Less(t, late(goroutines), early(goroutines)+2*clients)
	if *soak {
		assert.Less(t, late(heaps), 1.1*early(heaps))
	}
	t.Logf("%d saves, %d requests; goroutines %.0f then %.0f; live heap %.1f MB then %.1f MB",
		saves, requests.Load(), early(goroutines), late(goroutines), early(heaps), late(heaps))
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func TestSoakVolume(t *testing.T) {
	const clients, visits, visitLength = 8, 5, 20
	sessions := sized(16, 10_000)
	site := newSite(t)
	daemon := site.serve()
	// No session ends, and each is come back to after all the others.
	for visit := range visits {
		var group errgroup.Group
		group.SetLimit(clients)
		for session := range sessions {
			group.Go(func() error {
				for n := range visitLength {
					if reply, err := daemon.post(sessionEvent(session, visit*visitLength+n)); err != nil || reply.Cause == wire.CauseError {
						return fmt.Errorf("%+v: %w", reply, err)
					}
				}
				return nil
			})
		}
		require.NoError(t, group.Wait())
	}
	probe := sessionEvent(-1, 1)
	probe.Tool, probe.Input = "Bash", map[string]any{"command": "make lint"}
	want := daemon.mustPost(t, probe)
	require.NotEmpty(t, want.Beliefs)
	peak := peakMemory(daemon)
	if *soak {
		assert.Less(t, peak, 100.0)
	}

	var restarts []float64
	for restart := range sized(1, 5) {
		daemon.kill()
		start := time.Now()
		daemon = site.serve()
		require.NoError(t, daemon.exchange(http.MethodGet, "/ready", "", nil))
		restarts = append(restarts, time.Since(start).Seconds()*1000)
		probe.Session = fmt.Sprint("restart-", restart)
		assert.InDeltaMapValues(t, want.Beliefs, daemon.mustPost(t, probe).Beliefs, 1e-9)
	}
	info, err := os.Stat(filepath.Join(site.state, "store.db"))
	require.NoError(t, err)
	t.Logf("%d events, a tenth of them answers, in %d sessions; peak resident memory %.0f MB; store %d MB; ready after kill -9 in %.0f ms",
		sessions*visits*visitLength, sessions, peak, info.Size()/1e6, restarts)
}

// peakMemory is in megabytes. Only Linux tells; elsewhere it is zero.
func peakMemory(daemon *served) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", daemon.process.Process.Pid))
	match := regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindSubmatch(status)
	if match == nil {
		return 0
	}
	kibibytes, _ := strconv.ParseFloat(string(match[1]), 64)
	return kibibytes * 1024 / 1e6
}
