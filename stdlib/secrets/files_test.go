package secrets

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestASecretIsFoundAnywhereInABinaryFile(t *testing.T) {
	m, err := New([]Pattern{{Name: "pin", Regex: `pin=(\d{4})`}})
	require.NoError(t, err)
	for offset := range 2 * shortestRun {
		noise := strings.Repeat("\xff", offset)
		assert.True(t, m.Holds(noise+"pin=1234\x00"), offset)
		assert.True(t, m.Holds("some text\x00"+noise+"pin=1234"), offset)
		assert.False(t, m.Holds(noise+"the pin=12\x0034 is cut"), offset)
	}
}
