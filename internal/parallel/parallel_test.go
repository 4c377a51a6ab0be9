package parallel

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestResultsKeepTheirOrderWhenALaterItemFinishesFirst(t *testing.T) {
	secondDone := make(chan struct{})
	squares := Map(slices.Values([]int{1, 2, 3}), func(n int) int {
		switch n {
		case 1:
			<-secondDone
		case 2:
			defer close(secondDone)
		}
		return n * n
	})
	assert.Equal(t, []int{1, 4, 9}, slices.Collect(squares))
}
