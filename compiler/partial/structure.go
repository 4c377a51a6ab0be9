package partial

import (
	"math"

	"github.com/bdsl-lang/bdsl/runtime/belief"
)

// A structureAverage is a belief about a rate, averaged over which features matter to it.
type structureAverage struct {
	features []*Feature
	average  *belief.Average
	rows     int // so far, which the cost of using it grows with
}

func (*structureAverage) describe() string { return "a belief" }

func structurePrimitives() []*Function {
	return []*Function{
		primitive("(structure-average features prior edge)", "A belief about a rate: each cell has the Beta prior, and each feature matters with probability edge.", newStructureAverage),
		primitive("(with-counts belief rows)", "The belief after evidence, each row (list context n1 n0).", withCounts),
		primitive("(belief-at belief context)", "The measure of the rate in a context, a list of values in feature order.", func(m *Machine, args List) Value {
			s := m.belief(args[0])
			m.Charge(s.rows)
			var pairs List
			for _, cell := range s.average.Cells(s.context(m, args[1])) {
				pairs = append(pairs, List{cell.Weight, Beta(cell.Alpha, cell.Beta)})
			}
			return m.Mixture(pairs)
		}),
		primitive("(edge-probabilities belief)", "The probability that each feature matters, in feature order.", func(m *Machine, args List) Value {
			edges := m.belief(args[0]).average.Edges()
			return m.generate(len(edges), func(i int) Value { return edges[i] })
		}),
	}
}

// belief charges for a pass over the structures.
func (m *Machine) belief(v Value) *structureAverage {
	s := as[*structureAverage](m, v, "a belief")
	m.Charge(1 << len(s.features))
	return s
}

func newStructureAverage(m *Machine, args List) Value {
	s := &structureAverage{}
	for _, v := range m.list(args[0]) {
		feature := as[*Feature](m, v, "a feature")
		if len(m.points(feature.Space)) > math.MaxUint16 {
			m.Reject("limit", "feature %s has more than %d values", feature.Name, math.MaxUint16)
		}
		s.features = append(s.features, feature)
	}
	kind, _, prior := Parameters(args[1])
	if kind != "beta" {
		m.mistyped("a Beta measure", args[1])
	}
	var err error
	s.average, err = belief.Fit(len(s.features), belief.Prior{Alpha: m.fixed(prior[0]), Beta: m.fixed(prior[1]), Edge: m.fixed(args[2])}, nil)
	if err != nil {
		m.Fail("%v", err)
	}
	return m.belief(s)
}

func withCounts(m *Machine, args List) Value {
	s := m.belief(args[0])
	count := func(v Value) float64 {
		n := m.fixed(v)
		if n < 0 || n > 1e15 {
			m.Fail("a count must be from 0 to 1e15, not %v", n)
		}
		return n
	}
	var rows []belief.Row
	for _, v := range m.list(args[1]) {
		row := m.tuple(v, 3, "a row, (list context n1 n0),")
		rows = append(rows, belief.Row{Context: s.context(m, row[0]), Counts: belief.Counts{Yes: count(row[1]), No: count(row[2])}})
	}
	m.Charge(s.rows + len(rows)<<len(s.features)/16)
	return &structureAverage{s.features, s.average.With(rows...), s.rows + len(rows)}
}

func (s *structureAverage) context(m *Machine, v Value) []uint16 {
	context := make([]uint16, len(s.features))
	for i, value := range m.tuple(v, len(s.features), "a context of this belief") {
		feature := s.features[i]
		context[i] = uint16(m.whole(m.indexOf(m.points(feature.Space), value, "the context has a value that feature "+feature.Name+" does not")))
	}
	return context
}
