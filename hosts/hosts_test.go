package hosts

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bdsl-lang/bdsl/hosts/codex"
	"github.com/bdsl-lang/bdsl/hosts/hook"
	"github.com/bdsl-lang/bdsl/hosts/transcript"
)

func TestThePipeKnowsEveryHookedHost(t *testing.T) {
	assert.Equal(t, Hooked(), hook.Hosts())
}

func TestTwoFormatsCannotShareAField(t *testing.T) {
	assert.PanicsWithValue(t, `two formats have the field "payload"; it belongs in transcript.Row`, func() {
		transcript.Open(append(Formats(), codex.Transcripts), nil, nil)
	})
}
