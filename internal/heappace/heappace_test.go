package heappace

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestThePaceFollowsTheLiveHeap(t *testing.T) {
	settlesAt := func(want uint64) {
		require.Eventually(t, func() bool {
			runtime.GC()
			percent := []metrics.Sample{{Name: "/gc/gogc:percent"}}
			metrics.Read(percent)
			return percent[0].Value.Uint64() == want
		}, time.Minute, time.Millisecond)
	}
	t.Setenv("GOGC", "")
	Start()
	large := make([]byte, goal)
	settlesAt(leastPercent)
	runtime.KeepAlive(large)
	settlesAt(mostPercent)
}
