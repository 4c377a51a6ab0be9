package store

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
)

func TestACheckpointBegunBeforeAnExpiryIsNotKept(t *testing.T) {
	s, now := open(t, t.TempDir()), time.Now()
	for _, at := range []time.Time{now.Add(-time.Hour), now} {
		require.NoError(t, s.Append(&engine.Record{Time: at, Event: wire.Event{Type: wire.Call, Session: "s"}}))
	}
	keptDespite := func(meanwhile func()) string {
		c, err := s.Checkpoint("s", 0)
		require.NoError(t, err)
		meanwhile()
		c.Seq, c.Records, c.Data = 2, 2, []byte("a prompt")
		require.NoError(t, s.SetCheckpoint("s", c))
		c, err = s.Checkpoint("s", 0)
		require.NoError(t, err)
		return string(c.Data)
	}
	assert.Empty(t, keptDespite(func() { require.NoError(t, s.Expire(t.Context(), now.Add(-time.Minute))) }))
	assert.Equal(t, "a prompt", keptDespite(func() {}))
}
