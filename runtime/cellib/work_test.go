package cellib

import (
	"context"
	goruntime "runtime"
	"testing"
	"time"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/runtime"
)

// Such a method reads and writes the session, which the next event may already have.
func TestNoMethodOfTheScopeIsLeftRunning(t *testing.T) {
	for _, receiver := range []*object{{passagesType, &Scope{}}, {worldType, &machine{}}, {repositoryType, &repository{}}} {
		ctx, giveUp := context.WithCancel(t.Context())
		deadline := runtime.NewDeadline(ctx, runtime.Fixed(time.Hour), false)
		v, err := Call(&deadline, func([]ref.Val) runtime.Work { return runtime.Long }, func(...ref.Val) ref.Val {
			giveUp()
			for range 10_000 {
				goruntime.Gosched()
			}
			return types.True
		}, []ref.Val{receiver})
		require.NoError(t, err, receiver.typ)
		require.Equal(t, types.True, v)
	}
}
