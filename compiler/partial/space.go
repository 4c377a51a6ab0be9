package partial

// A space is a set of points.
type space struct {
	kind string // its tag
	args List   // what followed the tag: for a finite space, its points
}

func (s *space) describe() string {
	if s.kind == "interval" {
		return "an interval"
	}
	return "a " + s.kind + " space"
}

// Support returns the points of a finite space.
func Support(v Value) (List, bool) {
	s, ok := v.(*space)
	if !ok || s.kind != "finite" {
		return nil, false
	}
	return s.args, true
}

// A Variant is one tag of the space, measure or kernel form, as a function of what follows the tag.
type Variant = *Function

// Spaces returns the kinds of space.
func Spaces() []Variant {
	kind := func(usage, doc string, check func(m *Machine, args List)) Variant {
		var v Variant
		v = primitive(usage, doc, func(m *Machine, args List) Value {
			check(m, args)
			return &space{v.Name, args}
		})
		return v
	}
	size := func(m *Machine, args List) {
		if m.whole(args[0]) < 1 {
			m.Fail("a space needs at least one dimension")
		}
	}
	return []Variant{
		kind("(finite point...)", "The points listed.", func(*Machine, List) {}),
		kind("(interval lo hi)", "The numbers from lo to hi.", func(m *Machine, args List) {
			if m.atMost(args[0], args[1]) == false {
				m.Fail("an interval cannot end before it starts")
			}
		}),
		kind("(euclidean n)", "n real numbers.", size),
		kind("(positive-reals)", "The numbers above 0.", func(*Machine, List) {}),
		kind("(simplex k)", "Lists of k shares that sum to 1.", size),
		kind("(product space...)", "Lists with a point from each space.", func(m *Machine, args List) {
			for _, arg := range args {
				m.space(arg)
			}
		}),
	}
}

func (m *Machine) space(v Value) *space { return as[*space](m, v, "a space") }

func (m *Machine) points(v Value) List {
	points, ok := Support(v)
	if !ok {
		m.mistyped("a finite space", v)
	}
	return points
}

// Feature declares a feature whose values are the points of a space.
func (m *Machine) Feature(name string, values Value) *Feature {
	return &Feature{Name: name, Space: m.space(values)}
}
