package replay

import (
	"cmp"
	"slices"

	"github.com/bdsl-lang/bdsl/runtime/belief"
)

// A Summary describes many outcomes. Its zero value is ready for use.
type Summary struct {
	Figures
	Actions     map[string]int            `json:"actions"`
	Decisions   map[string]map[string]int `json:"decisions,omitempty"`   // the actions of each named one; "" if the policy lacks it
	Stops       []*StopKind               `json:"stops"`                 // the most frequent first
	Parts       map[string]*Figures       `json:"parts"`                 // by whatever divides the sessions
	Calibration map[string][]Bin          `json:"calibration,omitempty"` // by belief
	LogLoss     map[string]*Losses        `json:"log_loss,omitempty"`
	BaseRates   map[string]float64        `json:"base_rates,omitempty"` // of the beliefs for which those two are weighted
	Sweep       *Sweep                    `json:"sweep,omitempty"`
	Routes      Routes                    `json:"routing,omitempty"`

	forecasts map[forecast]belief.Counts
}

// A StopKind counts the calls that were stopped in the same way.
type StopKind struct {
	Action  string  `json:"action"`
	Cause   string  `json:"cause"`
	Rule    string  `json:"rule,omitempty"`
	Calls   int     `json:"calls"`
	Example Verdict `json:"-"`
}

// Add counts one session, which belongs to the named part.
func (s *Summary) Add(o *Outcome, part string) {
	if s.Parts == nil {
		s.Actions, s.Parts, s.forecasts = map[string]int{}, map[string]*Figures{}, map[forecast]belief.Counts{}
		s.Routes, s.Decisions = Routes{}, map[string]map[string]int{}
	}
	if o.Route != nil {
		source := cmp.Or(o.Source, o.File)
		s.Routes[source] = append(s.Routes[source], o.Route)
		return
	}
	for _, v := range o.Named {
		if s.Decisions[v.Decision] == nil {
			s.Decisions[v.Decision] = map[string]int{}
		}
		s.Decisions[v.Decision][v.Reply.Action]++
	}
	if o.Named != nil && o.Calls == nil {
		return
	}
	if s.Parts[part] == nil {
		s.Parts[part] = &Figures{}
	}
	s.Parts[part].Add(o)
	s.Figures.Add(o)
	for _, v := range o.Calls {
		s.Actions[v.Reply.Action]++
		if v.Stopped() {
			s.addStop(v)
		}
	}
	for f, counts := range o.forecasts {
		f.part = part
		s.forecasts[f] = s.forecasts[f].Plus(counts)
	}
}

func (s *Summary) addStop(v Verdict) {
	r := &v.Reply
	i := slices.IndexFunc(s.Stops, func(k *StopKind) bool { return k.Action == r.Action && k.Cause == r.Cause && k.Rule == r.Rule })
	if i < 0 {
		step := *v.Step // a copy, so that the rest of its session can be freed
		v.Step = &step
		i, s.Stops = len(s.Stops), append(s.Stops, &StopKind{Action: r.Action, Cause: r.Cause, Rule: r.Rule, Example: v})
	}
	s.Stops[i].Calls++
	slices.SortStableFunc(s.Stops, func(a, b *StopKind) int { return cmp.Compare(b.Calls, a.Calls) })
}
