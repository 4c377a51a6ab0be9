//go:build unix

package main

import (
	"cmp"
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/bdsl-lang/bdsl/inspect/explain"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/store"
)

var logLength = flag.Int("events", 100_000, "how long a log BenchmarkLongLog makes")

const (
	logPeriod     = 90 * 24 * time.Hour
	sessionLength = 200
)

// decidedSessions returns the records that a daemon makes of some sessions, in which every turn reports its usage.
func decidedSessions(b *testing.B, count int) (records []*engine.Record) {
	site := newSite(b)
	daemon := site.serve()
	for i := range count * sessionLength {
		event := sessionEvent(i/sessionLength, i%sessionLength)
		if event.Type == wire.Answer && i%100 != 9 {
			event = &wire.Event{Type: wire.Usage, Session: event.Session, Model: "large", USD: float64(i) / 1e4, InputTokens: 7 * i, OutputTokens: i}
		}
		daemon.mustPost(b, event)
	}
	require.NoError(b, daemon.stop())
	log, err := store.OpenReadOnly(site.state)
	require.NoError(b, err)
	defer log.Close()
	for record, err := range log.Records(store.Filter{}) {
		require.NoError(b, err)
		record.Evidence = nil // which would sync each commit
		records = append(records, record)
	}
	return records
}

// fillLog copies those sessions, many at once, under new names. A call near the start is like no other.
func fillLog(b *testing.B, log *store.Store, events int) {
	decided, start := decidedSessions(b, 20), time.Now().Add(-logPeriod)
	var writers errgroup.Group
	writers.SetLimit(32)
	for first := 0; first < events; first += sessionLength {
		writers.Go(func() (err error) {
			for i := first; i < first+sessionLength && err == nil; i++ {
				r := *decided[i%len(decided)]
				r.Time, r.Event.Session = start.Add(logPeriod/time.Duration(events)*time.Duration(i)), fmt.Sprint("session-", first)
				if r.Event.ID != "" { // hosts' ids are long, and never come again
					r.Event.ID = fmt.Sprintf("toolu_%.12x", sha256.Sum256([]byte(r.Event.Session+r.Event.ID)))
				}
				if i == 1 {
					r.Event.Tool, r.Event.Input, r.Reply = "Rare", "go needle", wire.Reply{Action: wire.Block, Cause: wire.CauseRule, Rule: "rare"}
				}
				err = log.Append(&r)
			}
			return err
		})
	}
	require.NoError(b, writers.Wait())
}

// processorTime is this process's, with that of its children that have ended.
func processorTime() (total time.Duration) {
	for _, whose := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var used syscall.Rusage
		_ = syscall.Getrusage(whose, &used) // it fails only for a bad argument
		total += time.Duration(used.Utime.Nano() + used.Stime.Nano())
	}
	return total
}

// BenchmarkLongLog times commands, as whole processes with no daemon, and searches, each as a share of reading every record.
func BenchmarkLongLog(b *testing.B) {
	site := newSite(b)
	log, err := store.Open(site.state)
	require.NoError(b, err)
	defer log.Close()
	fillLog(b, log, *logLength)

	var scan [2]float64
	timed := func(name string, work func() error) {
		b.Run(name, func(b *testing.B) {
			if scan[0] > 0 {
				require.NoError(b, work()) // to warm up
			}
			start := processorTime()
			for b.Loop() {
				require.NoError(b, work())
			}
			each := [2]float64{b.Elapsed().Seconds() / float64(b.N), (processorTime() - start).Seconds() / float64(b.N)}
			scan = cmp.Or(scan, each)
			b.ReportMetric(1000*each[1], "cpu-ms")
			b.ReportMetric(100*each[0]/scan[0], "%-of-scan")
			b.ReportMetric(100*each[1]/scan[1], "%-of-its-cpu")
		})
	}
	bdsl := func(line string) error {
		command := exec.Command("bdsl", append(strings.Fields(line), "--state", site.state)...)
		command.Env, command.Stderr = []string{"HOME=" + site.dir}, os.Stderr
		return command.Run()
	}
	timed("scan", func() (err error) {
		for _, err = range log.Records(store.Filter{}) {
		}
		return err
	})
	for _, line := range []string{
		"report", "report --since 30d", "report --session session-0",
		"log -n 100", "log --since 1d", "log --session session-0", "log --type end", "log --action block", "log --stops --since 7d", "log --stops -n 100",
		"log --cause error", "log --rule rare", "log --rule rare -n 10", "log --tool Rare", "log --tool Read --action block",
	} {
		timed(line, func() error { return bdsl(line) })
	}

	for left := int64(1); left > 0; {
		left, err = log.Index()
		require.NoError(b, err)
	}
	for _, search := range []struct {
		name string
		store.Search
	}{
		{"latest", store.Search{}},
		{"rare word", store.Search{Text: "needle"}},
		{"common word", store.Search{Text: "git"}},
		{"common words never together", store.Search{Text: "git guide"}},
		{"start of common words", store.Search{Text: "fil"}},
		{"tool", store.Search{Tool: "Rare"}},
		{"rule", store.Search{Rule: "rare"}},
		{"verdict", store.Search{Verdict: wire.Ask}},
		{"tool and verdict never together", store.Search{Tool: "Read", Verdict: wire.Ask}},
	} {
		timed("search "+search.name, func() error {
			_, err := explain.Rows(log, search.Search)
			return err
		})
	}

	cutoff := time.Now().Add(-logPeriod)
	timed("expire an hour", func() error {
		cutoff = cutoff.Add(time.Hour)
		return log.Expire(b.Context(), cutoff)
	})
}
