package session

import (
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
