package main

import (
	"fmt"
	"log"
	"slices"
	"time"

	"github.com/google/cel-go/ext"

	"github.com/bdsl-lang/bdsl/internal/wire"
)

// cel-go runs twice, since which of its two ways to look a word up is quicker depends on the rules.
var engineNames = []string{"bdsl", "cedar-go", "cel-go", "cel-go, with sets", "OPA"}

func (g gate) deciders() []decider {
	sets := must(ext.NewSetMembershipOptimizer())
	return []decider{withBDSL(g.bdsl), withCedar(g.cedar), withCEL(g.cel), withCEL(g.cel, sets), withOPA(g.rego)}
}

func benchGate(recorded *recording) {
	cases, verdicts := gateCases()
	raceRules("12 rules", twelveRules(), cases, verdicts, recorded.inputs(1000))
}

func benchIndexed(recorded *recording) {
	benchThousand("1,000 rules on literals", indexed, recorded)
}

func benchComputed(recorded *recording) {
	benchThousand("1,000 rules that compute first", computed, recorded)
}

func benchUnindexed(recorded *recording) {
	benchThousand("1,000 rules that the index cannot use", unindexed, recorded)
}

func benchThousand(title string, templates []template, recorded *recording) {
	cases, verdicts := gateCases()
	g, blocked := thousandRules(templates, cases[0])
	verdicts = append(verdicts, slices.Repeat([]string{wire.Block}, len(blocked))...)
	raceRules(title, g, append(cases, blocked...), verdicts, recorded.inputs(200))
}

// raceRules prints the table for one set of rules, whose cases must get the given verdicts.
func raceRules(title string, g gate, cases []input, verdicts []string, calls []input) {
	deciders := g.deciders()
	for i, in := range cases {
		if got := deciders[0](in)(); got != verdicts[i] {
			log.Panicf("bdsl says %s, not %s, to %v", got, verdicts[i], in)
		}
	}
	header(slices.Concat([]string{title}, engineNames, []string{"Against the fastest"})...)
	raceGate("cases", deciders, cases, false)
	raceGate("real calls", deciders, calls, true)
}

// raceGate times the engines on the inputs where all agree. Cedar has no regular expressions or
// loops, so its rules only approximate the others', and on real calls it alone may differ.
func raceGate(kind string, deciders []decider, inputs []input, cedarMayDiffer bool) {
	prepared := make([][]func() string, len(deciders))
	for _, in := range inputs {
		var runs []func() string
		var verdicts []string
		for _, d := range deciders {
			runs = append(runs, d(in))
			verdicts = append(verdicts, runs[len(runs)-1]())
		}
		cedarDiffers := verdicts[1] != verdicts[0]
		if slices.ContainsFunc(verdicts[2:], func(v string) bool { return v != verdicts[0] }) || cedarDiffers && !cedarMayDiffer {
			log.Panicf("%v say %v to %v", engineNames, verdicts, in)
		}
		for i, run := range runs {
			if !cedarDiffers {
				prepared[i] = append(prepared[i], run)
			}
		}
	}
	agreed := len(prepared[0])
	if agreed == 0 {
		return
	}
	var contenders []contender
	for i, name := range engineNames {
		contenders = append(contenders, contender{name, func(input int) { prepared[i][input]() }})
	}
	cells := []string{fmt.Sprintf("%d %s", agreed, kind)}
	if agreed < len(inputs) {
		cells[0] += fmt.Sprintf(" (of %d)", len(inputs))
	}
	var medians []time.Duration
	for _, t := range race(agreed, contenders...) {
		cells, medians = append(cells, t.String()), append(medians, t.median())
	}
	row(append(cells, ratio(slices.Min(medians[1:]), medians[0]))...)
}
