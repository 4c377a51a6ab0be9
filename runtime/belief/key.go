package belief

import "fmt"

// A key is a context packed into 16-bit lanes, so that four features are compared at once.
// With w words in use, feature f is lane f/w of word f%w.
type key [MaxFeatures / lanes]uint64

const (
	lanes    = 4
	laneTops = 0x8000_8000_8000_8000
	laneRest = 0x7fff_7fff_7fff_7fff
)

// words is 2 or 4, the two widths that bucket unrolls.
func (m *model) words() int {
	if m.features <= 2*lanes {
		return 2
	}
	return 4
}

func (m *model) pack(context []uint16) (k key) {
	if len(context) != m.features {
		panic(fmt.Sprintf("belief: a context has %d values for %d features", len(context), m.features))
	}
	words := m.words()
	for f, value := range context {
		k[f%words] |= uint64(value) << (f / words * 16)
	}
	return k
}

func (m *model) value(k *key, feature int) uint16 {
	return uint16(k[feature%m.words()] >> (feature / m.words() * 16))
}

// bucket adds each context's counts to cells[mask of the features on which it agrees with k].
// Shifts bring each lane's bits together, and one multiplication joins the lanes in the top 16 bits.
func (a *Average) bucket(k key, cells []Counts) {
	all := uint64(len(cells) - 1)
	if a.words() == 2 {
		for i := range a.seen {
			e := &a.seen[i]
			differ := unequal(e.key[0], k[0])>>15 | unequal(e.key[1], k[1])>>14
			cell := &cells[all&^(differ*(1<<48|1<<34|1<<20|1<<6)>>48)]
			*cell = cell.Plus(e.Counts)
		}
		return
	}
	for i := range a.seen {
		e := &a.seen[i]
		differ := unequal(e.key[0], k[0])>>15 | unequal(e.key[1], k[1])>>14 |
			unequal(e.key[2], k[2])>>13 | unequal(e.key[3], k[3])>>12
		cell := &cells[all&^(differ*(1<<48|1<<36|1<<24|1<<12)>>48)]
		*cell = cell.Plus(e.Counts)
	}
}

// unequal sets the top bit of each lane in which a and b differ.
func unequal(a, b uint64) uint64 {
	x := a ^ b
	return (x&laneRest + laneRest | x) & laneTops
}
