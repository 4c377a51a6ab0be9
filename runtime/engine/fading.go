package engine

import (
	"fmt"
	"math"
	"time"

	"github.com/bdsl-lang/bdsl/runtime/belief"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// Ages are counted in whole ticks, so that a fit lasts a while. A tick takes about 1% of the weight.
const ticksPerHalfLife = 64

// fading is what a belief with a half-life has in place of running sums, which have no dates.
type fading struct {
	archive     Archive // nil for a bound's, which learns nothing
	own, pooled []datedRow
	stale       bool  // the archive has changed since own was read
	tick        int64 // as of which the model's rows are weighted
}

type datedRow struct {
	belief.Row
	subject string
	own     bool
	tick    int64
}

func tickLength(b *policy.Belief) time.Duration { return b.HalfLife / ticksPerHalfLife }

func tickAt(b *policy.Belief, t time.Time) int64 { return t.UnixMicro() / tickLength(b).Microseconds() }

func (m *model) dated(s sum, own bool) datedRow {
	row := datedRow{Row: m.row(s), subject: s.subject, own: own, tick: math.MaxInt64} // with no date, it never fades
	if at, err := time.Parse(time.RFC3339Nano, s.context.Get(dateMark)); err == nil {
		row.tick = tickAt(m.Belief, at)
	}
	return row
}

// fade weighs the model's evidence by its age at a time, by default the present. The caller holds m.mu.
func (m *model) fade(now time.Time) error {
	f := m.fading
	if f == nil {
		return nil
	}
	if now.IsZero() {
		now = time.Now()
	}
	tick := tickAt(m.Belief, now)
	if !f.stale && tick == f.tick {
		return nil
	}
	if f.stale && f.archive != nil {
		if err := m.readArchive(); err != nil {
			return fmt.Errorf("the evidence for %s could not be read: %w", m.Name, err)
		}
	}
	f.stale, f.tick, m.all = false, tick, nil
	clear(m.own)
	clear(m.others)
	clear(m.narrow)
	clear(m.fits)
	for pooled, dated := range [][]datedRow{f.own, f.pooled} {
		for _, d := range dated {
			left := math.Exp2(-max(0, float64(tick)-float64(d.tick)) / ticksPerHalfLife)
			d.Counts = belief.Weights{Yes: left, No: left}.Of(d.Counts)
			if m.add(d.subject, d.Row, d.own); pooled == 0 && !d.own {
				rowsOf(m.narrow, d.subject).add(d.Row)
			}
		}
	}
	return nil
}

func (m *model) readArchive() error {
	dated, err := datedTallies(m.fading.archive, m.Belief, tickLength(m.Belief), time.Time{})
	if err != nil {
		return err
	}
	m.fading.own = nil
	for s := range tallied(dated).of(m.Name) {
		if m.misfit(s) == "" {
			m.fading.own = append(m.fading.own, m.dated(s.weighed()))
		}
	}
	return nil
}

// datedTallies returns a belief's evidence since a time, summed by period, with the date in each context.
func datedTallies(archive Archive, b *policy.Belief, period time.Duration, since time.Time) (dated []Tally, err error) {
	for _, name := range storedNames(b.Name) {
		sums, err := archive.Dated(name, period)
		if err != nil {
			return nil, err
		}
		for _, e := range sums {
			if e.Kind != Shape && !e.Time.Before(since) {
				dated = append(dated, e.marked(dateMark, e.Time.UTC().Format(time.RFC3339Nano)))
			}
		}
	}
	return dated, nil
}
