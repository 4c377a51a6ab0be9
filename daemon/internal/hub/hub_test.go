package hub

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestASlowReaderIsCutOffAndOthersGetEverything(t *testing.T) {
	var h Hub[int]
	ctx, cancel := context.WithCancel(t.Context())
	slow, quick := h.Subscribe(ctx), h.Subscribe(ctx)
	for i := range 3 * backlog {
		h.Publish(i)
		assert.Equal(t, i, <-quick)
	}
	received := 0
	for value := range slow {
		assert.Equal(t, received, value)
		received++
	}
	assert.Equal(t, backlog, received)

	cancel()
	_, open := <-quick
	assert.False(t, open)
}
