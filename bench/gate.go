package main

import (
	"fmt"
	"log"
	"slices"
)

var engineNames = []string{"bdsl", "cedar-go", "cel-go", "OPA"}

func (g gate) deciders() []decider {
	return []decider{withBDSL(g.bdsl), withCedar(g.cedar), withCEL(g.cel), withOPA(g.rego)}
}

func benchGates(recorded *recording) {
	cases, verdicts := gateCases()
	small := twelveRules().deciders()
	for i, in := range cases {
		if got := small[0](in)(); got != verdicts[i] {
			log.Panicf("bdsl says %s, not %s, to %v", got, verdicts[i], in)
		}
	}
	generated, blocked := thousandRules(cases[0])
	large := generated.deciders()

	header(slices.Concat([]string{"Rules", "Inputs"}, engineNames, []string{"Against the fastest"})...)
	raceGate("12", "gate cases", small, cases, false)
	raceGate("12", "real calls", small, recorded.inputs(1000), true)
	raceGate("1,000", "gate cases", large, slices.Concat(cases, blocked), false)
	raceGate("1,000", "real calls", large, recorded.inputs(200), true)
}

// raceGate times the engines on the inputs where all agree. Cedar has no regular expressions or
// loops, so its rules only approximate the others', and on real calls it alone may differ.
func raceGate(rules, kind string, deciders []decider, inputs []input, cedarMayDiffer bool) {
	prepared := make([][]func() string, len(deciders))
	for _, in := range inputs {
		var runs []func() string
		var verdicts []string
		for _, d := range deciders {
			runs = append(runs, d(in))
			verdicts = append(verdicts, runs[len(runs)-1]())
		}
		cedarDiffers := verdicts[1] != verdicts[0]
		if verdicts[2] != verdicts[0] || verdicts[3] != verdicts[0] || cedarDiffers && !cedarMayDiffer {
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
	times := race(agreed, contenders...)
	cells := []string{rules, fmt.Sprintf("%d %s", agreed, kind)}
	if agreed < len(inputs) {
		cells[1] += fmt.Sprintf(" (of %d)", len(inputs))
	}
	for _, t := range times {
		cells = append(cells, brief(t))
	}
	row(append(cells, ratio(slices.Min(times[1:]), times[0]))...)
}
