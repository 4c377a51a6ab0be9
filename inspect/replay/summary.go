package replay

import (
	"cmp"
	"slices"
	"sort"
)

// A Summary describes many outcomes. Its zero value is ready for use.
type Summary struct {
	Figures
	Actions     map[string]int      `json:"actions"`
	Stops       []*StopKind         `json:"stops"`                 // the most frequent first
	Parts       map[string]*Figures `json:"parts"`                 // by whatever divides the sessions
	Calibration map[string][]Bin    `json:"calibration,omitempty"` // by belief
	Sweep       *Sweep              `json:"sweep,omitempty"`
	Routes      Routes              `json:"routing,omitempty"`
}

// A StopKind counts the calls that were stopped in the same way.
type StopKind struct {
	Action  string  `json:"action"`
	Cause   string  `json:"cause"`
	Rule    string  `json:"rule,omitempty"`
	Calls   int     `json:"calls"`
	Example Verdict `json:"-"`
}

// A Bin holds the labelled calls for which a belief's mean was at least From and below To.
type Bin struct {
	From     float64 `json:"from"`
	To       float64 `json:"to"`
	Calls    float64 `json:"calls"`
	Expected float64 `json:"expected"` // the sum of the means
	Observed float64 `json:"observed"` // the calls whose label was yes
}

// Add counts one session, which belongs to the named part.
func (s *Summary) Add(o *Outcome, part string) {
	if s.Parts == nil {
		s.Actions, s.Parts, s.Calibration = map[string]int{}, map[string]*Figures{}, map[string][]Bin{}
		s.Routes = Routes{}
	}
	if o.Route != nil {
		source := cmp.Or(o.Source, o.File)
		s.Routes[source] = append(s.Routes[source], o.Route)
		return
	}
	if s.Parts[part] == nil {
		s.Parts[part] = &Figures{}
	}
	s.Parts[part].Add(o)
	s.Figures.Add(o)
	for _, v := range o.Calls {
		s.Actions[v.Reply.Action]++
		if v.stopped() {
			s.addStop(v)
		}
		for _, label := range v.Labels {
			if mean, decided := v.Reply.Beliefs[label.Belief]; decided {
				s.calibrate(label.Belief, mean, label.Yes, label.No)
			}
		}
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

// Most means lie near 0 or 1, so the bins are narrow there.
var binEdges = [...]float64{0, 0.01, 0.05, 0.2, 0.5, 0.8, 0.95, 0.99, 1}

func (s *Summary) calibrate(belief string, mean, yes, no float64) {
	if s.Calibration[belief] == nil {
		for i, to := range binEdges[1:] {
			s.Calibration[belief] = append(s.Calibration[belief], Bin{From: binEdges[i], To: to})
		}
	}
	bins := s.Calibration[belief]
	bin := &bins[sort.Search(len(bins)-1, func(i int) bool { return mean < bins[i].To })]
	bin.Calls += yes + no
	bin.Expected += mean * (yes + no)
	bin.Observed += yes
}
