//go:build unix

package transcript_test

import (
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/hosts/transcript"
)

func TestAPipeInATranscriptsPlaceHoldsNoHookUp(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	require.NoError(t, syscall.Mkfifo(pipe, 0o600))
	assert.Empty(t, slices.Collect(transcript.Lines(pipe)))
	assert.Empty(t, transcript.FirstLine(pipe))
}
