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
	amounts           bool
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

// newAmountLikelihood gives the rate of exponential amounts a Gamma(alpha, beta) with the prior's mean and worth.
func newAmountLikelihood(prior Prior) *likelihood {
	l := &likelihood{amounts: true, alpha: prior.Alpha + 1, beta: prior.Alpha * prior.Alpha / prior.Beta}
	l.base = logGammaIntegral(l.alpha, l.beta)
	return l
}

func logGammaIntegral(shape, rate float64) float64 {
	log, _ := math.Lgamma(shape)
	return log - shape*math.Log(rate)
}

// log returns the log marginal likelihood, which for a rate is log B(alpha+yes, beta+no) - log B(alpha, beta).
func (l *likelihood) log(c Counts) float64 {
	if l.amounts {
		return logGammaIntegral(l.alpha+c.No, l.beta+c.Yes) - l.base
	}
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
