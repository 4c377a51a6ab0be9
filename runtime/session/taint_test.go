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
