package doctor

import (
	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/store"
	"github.com/bdsl-lang/bdsl/store/local"
)

// checkEvidence finds the counts and answers that the policy sets aside. A running daemon's status tells of
// its answers, the fleet's among them. Whatever else is wrong with the policy or the store, other checks find.
func (c *checkup) checkEvidence(reachable bool) {
	analysis, err := c.layers.Sibling().Open(c.Policy)
	if err != nil {
		return
	}
	for _, d := range analysis.Diagnostics {
		if d.Code == compiler.SetAside {
			c.found(remark, "evidence", "%s", d.Message)
		}
	}
	if reachable {
		return
	}
	if s, _ := store.OpenLog(c.State); s != nil {
		defer func() { _ = s.Close() }()
		if e, err := local.Inspect(analysis.Policy, nil, local.Governor(c.Policy, c.State), s); err == nil {
			c.foundSetAside(e.SetAside())
		}
	}
}

func (c *checkup) foundSetAside(warnings []string) {
	for _, warning := range warnings {
		c.found(remark, "evidence", "%s", warning)
	}
}
