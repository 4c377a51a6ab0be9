package session

import (
	"cmp"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWordsCountTowardsTheBound(t *testing.T) {
	var s State
	half := Change{Tainted: []Tainted{{Words: make(Words, MaxValues*wordsPerValue/2)}}}
	s.Apply(&half)
	assert.False(t, s.Taint.Overflowed)
	s.Apply(&half)
	assert.True(t, s.Taint.Overflowed)
	assert.Len(t, s.Taint.Read(), 1)
}

func TestAChildSharesItsParentsWords(t *testing.T) {
	var parent, child State
	parent.Apply(&Change{Tainted: []Tainted{{Words: Words{2, 4, 0}}}})
	child.Inherit(parent.Legacy("parent"))
	assert.Same(t, &parent.Taint.Read()[0].Words[0], &child.Taint.Read()[0].Words[0])
}

func TestValuesKeepTheirOriginsThroughSnapshots(t *testing.T) {
	s, random, first := &State{}, rand.New(rand.NewPCG(1, 2)), map[uint64]string{}
	for n := range 200 {
		values, call := Hashes{random.Uint64N(500), random.Uint64N(500)}, strconv.Itoa(n)
		s.Apply(&Change{Tainted: []Tainted{{Origin: Origin{Source: "web", Call: call}, Values: values}}})
		for _, value := range values {
			first[value] = cmp.Or(first[value], call)
		}
		if n%30 == 0 {
			s = s.Snapshot().Restore()
		}
	}
	for value := range uint64(500) {
		found := ""
		for origin := range s.Taint.Origins(value) {
			found = origin.Call
		}
		assert.Equal(t, first[value], found)
	}
}
