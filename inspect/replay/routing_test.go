package replay

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAPGR(t *testing.T) {
	once := []float64{1, 1, 1, 1}
	for name, c := range map[string]struct {
		upgrades []upgrade
		times    []float64
		want     float64
	}{
		"no preference is random":  {[]upgrade{{0, 1}, {0, 0}, {0, 0}, {0, 0}}, once, 0.5},
		"the gain first":           {[]upgrade{{3, 1}, {2, 0}, {1, 0}, {0, 0}}, once, 0.875},
		"the gain last":            {[]upgrade{{3, 0}, {2, 0}, {1, 0}, {0, 1}}, once, 0.125},
		"a loss left for last":     {[]upgrade{{3, 1}, {3, 1}, {1, 0}, {0, -1}}, once, 1.375},
		"a resample repeats a row": {[]upgrade{{3, 1}, {2, 0}, {1, 0}, {0, 1}}, []float64{2, 0, 2, 0}, 0.75},
	} {
		got, ok := apgr(c.upgrades, c.times)
		assert.True(t, ok, name)
		assert.InDelta(t, c.want, got, 1e-12, name)
	}
	assert.Nil(t, estimateAPGR(nil))
	assert.Nil(t, estimateAPGR([]upgrade{{1, 1}, {0, 0}}), "a resample can miss the one gain")
}
