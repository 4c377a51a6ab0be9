package daemon

import (
	"cmp"

	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/runtime/policy"
	"github.com/bdsl-lang/bdsl/store/fleet"
)

func (d *Daemon) joinFleet() (err error) {
	if d.options.Fleet.URL != "" {
		d.fleet, err = fleet.Join(d.options.Fleet, fleet.Local{
			Store: d.store, Log: d.log, SetPooled: d.engine.SetPooled,
			Project: func(tally engine.Tally) (engine.Tally, bool) { return project(d.engine.Policy(), tally) },
		})
	}
	return err
}

// learned is called when the store has new evidence.
func (d *Daemon) learned() {
	if d.fleet != nil {
		d.fleet.Learned()
	}
}

// project returns tally in the context that the policy counts it in. Whatever else was recorded, or
// imported, stays at home, and a member cannot pass the cap by varying what the policy ignores.
func project(compiled *policy.Policy, tally engine.Tally) (engine.Tally, bool) {
	belief := policy.Find(compiled.Beliefs, tally.Belief)
	if belief == nil || belief.Subject == nil && tally.Subject != "" {
		return tally, false
	}
	if engine.Misfit(compiled, belief, tally) {
		return tally, false
	}
	context := make(map[string]string, len(belief.Features))
	for _, feature := range belief.Features {
		context[feature.Name] = cmp.Or(tally.Context[feature.Name], feature.Values[feature.Else])
	}
	tally.Context = context
	return tally, true
}
