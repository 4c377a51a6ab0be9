package belief

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

const (
	// Beyond maxEvidence a float64 no longer counts by ones.
	maxEvidence = 1e15
	tableSize   = 512
)

// A likelihood scores one cell's counts under the prior. Most cells hold a few
// whole counts, so their log-gamma terms come from tables.
type likelihood struct {
	alpha, beta, base float64
	yes, no, both     [tableSize]float64
}

func newLikelihood(prior Prior) *likelihood {
	l := &likelihood{alpha: prior.Alpha, beta: prior.Beta, base: mathext.Lbeta(prior.Alpha, prior.Beta)}
	for i := range tableSize {
		l.yes[i], _ = math.Lgamma(l.alpha + float64(i))
		l.no[i], _ = math.Lgamma(l.beta + float64(i))
		l.both[i], _ = math.Lgamma(l.alpha + l.beta + float64(i))
	}
	return l
}

// log returns log B(alpha+yes, beta+no) - log B(alpha, beta).
func (l *likelihood) log(c Counts) float64 {
	if yes, no := int(c.Yes), int(c.No); c.Yes+c.No < tableSize && float64(yes) == c.Yes && float64(no) == c.No {
		return l.yes[yes] + l.no[no] - l.both[yes+no] - l.base
	}
	return mathext.Lbeta(l.alpha+c.Yes, l.beta+c.No) - l.base
}

// mostSurprise bounds -log P(c | the rest of its cell), for any cell that holds no more than all.
// At worst nothing else there agrees with c, and all the rest weighs against it.
func (l *likelihood) mostSurprise(c, all Counts) float64 {
	logRising := func(x, n float64) float64 {
		from, _ := math.Lgamma(x)
		to, _ := math.Lgamma(x + n)
		return to - from
	}
	return (c.Yes+c.No)*math.Log(l.alpha+l.beta+all.Yes+all.No) - logRising(l.alpha, c.Yes) - logRising(l.beta, c.No)
}
