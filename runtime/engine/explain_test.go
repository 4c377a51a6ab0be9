package engine

import (
	"flag"
	"fmt"
	"math"
	"testing"

	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/policy"
	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"
)

// nearest returns the first number from start towards bound for which differs holds, or else start.
func nearest(start, bound float64, differs func(float64) bool) float64 {
	dial := &policy.Dial{Node: &runtime.Node{Type: runtime.NumberType}, Min: min(start, bound), Max: max(start, bound)}
	search := dialSearch{dial, func(x any) string { return fmt.Sprint(differs(x.(float64))) }}
	if found := search.nearest(Flip{start, "false"}); found != nil {
		return found[0].At.(float64)
	}
	return start
}

func TestNearestFindsAThresholdToThreeDigits(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		assert.NoError(t, seed.Set("1"))
	}
	rapid.Check(t, func(t *rapid.T) {
		magnitude := rapid.Custom(func(t *rapid.T) float64 { return math.Pow(10, rapid.Float64Range(-1.5, 1.5).Draw(t, "exponent")) })
		start, threshold := magnitude.Draw(t, "start"), magnitude.Draw(t, "threshold")
		if rapid.Bool().Draw(t, "from zero") {
			start = 0
		}
		bound, away := math.Inf(1), 0.0
		if threshold <= start {
			bound, away = away, bound
		}
		differs := func(x float64) bool { return (x < threshold) != (start < threshold) }

		found := nearest(start, bound, differs)
		assert.True(t, differs(found))
		assert.InEpsilon(t, threshold, found, 0.011)
		assert.Equal(t, threeDigits(found), found)
		assert.Equal(t, start, nearest(start, away, differs))
	})
}

func TestNearestStaysWithinTheDialsRange(t *testing.T) {
	assert.Equal(t, 1.0, nearest(1, 2.345, func(x float64) bool { return x > 2.345 }))
	assert.Equal(t, 0.0, nearest(1, 0, func(x float64) bool { return x == 0 }))
	assert.Equal(t, -2.01, nearest(-1, math.Inf(-1), func(x float64) bool { return x < -2 }))
}
