package policy

import (
	"slices"

	"github.com/bdsl-lang/bdsl/runtime"
)

// A Layer says who wrote a definition. Each is laid over those before it, and the zero value is the user's.
type Layer int8

// The layers.
const (
	Shipped Layer = iota - 2
	Managed
	User
	Project
)

func (l Layer) String() string {
	return [...]string{"shipped", "managed", "user", "project"}[l-Shipped]
}

// A Bound is one layer's ask and block rules, compiled as a policy of their own, in which all else gets the
// loosest action. A verdict is never looser than a bound's, and nothing laid over a bound is part of it.
type Bound struct {
	*Policy
	Layer Layer
	Dir   string
	// Untrusted rules may have been written by a stranger, so no classifier is called for them.
	Untrusted bool
	// Reads are the dials that its rules depend on.
	Reads []*Dial
}

// Holds reports whether the bound's rules would ignore a setting of a dial that they read. A nil bound holds nothing.
func (b *Bound) Holds(name string, setting any) bool {
	if b == nil {
		return false
	}
	dial := Find(b.Reads, name)
	if dial == nil {
		return false
	}
	own := b.DefaultProfile.Dials[dial.Index]
	v, err := dial.Value(setting)
	return err != nil || dial.Plain(own) != dial.Plain(v) && !dial.Tightens(own, v)
}

// Tightened returns the bound's own settings, with each dial that its rules read set as it is
// among the values of p's dials, if that is stricter. The caller must not change them.
func (b *Bound) Tightened(p *Policy, values []runtime.Value) (tightened []runtime.Value, moved bool) {
	tightened = b.DefaultProfile.Dials
	for _, dial := range b.Reads {
		theirs := Find(p.Dials, dial.Name)
		if theirs == nil {
			continue
		}
		v, err := dial.Value(theirs.Plain(values[theirs.Index]))
		if err == nil && dial.Tightens(tightened[dial.Index], v) {
			if !moved {
				tightened, moved = slices.Clone(tightened), true
			}
			tightened[dial.Index] = v
		}
	}
	return tightened, moved
}
