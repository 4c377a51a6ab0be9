package report

import (
	"errors"
	"iter"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
)

func logOf(records ...engine.Record) iter.Seq2[*engine.Record, error] {
	return func(yield func(*engine.Record, error) bool) {
		for i := 0; i < len(records) && yield(&records[i], nil); i++ {
		}
	}
}

func block(id, cause string, shadow bool) engine.Record {
	return engine.Record{
		Event: wire.Event{Type: wire.Call, Session: "s", ID: id, Tool: "run", Shadow: shadow},
		Reply: wire.Reply{Action: wire.Block, Cause: cause},
	}
}

func answer(id string, approve bool) engine.Record {
	return engine.Record{Event: wire.Event{Type: wire.Answer, Session: "s", ID: id, Approve: &approve}}
}

func TestOnlyWasteThatStayedBlockedSavesMoney(t *testing.T) {
	r, err := Read(logOf(
		engine.Record{Event: wire.Event{Type: wire.Usage, Session: "s", USD: 0.5}},
		block("stands", "waste", false),
		block("overturned", "waste", false), answer("overturned", true),
		block("allowed", "waste", false), engine.Record{Event: wire.Event{Type: wire.Allow, Session: "s", ID: "allowed"}},
		block("harmful", "harm", false),
		block("x", "waste", true), block("y", "waste", true),
	), waste)
	require.NoError(t, err)
	assert.Equal(t, 0.5, r.Enforced.EstimatedSavedUSD)
	assert.Equal(t, 1.0, r.Shadow.EstimatedSavedUSD)
	assert.Equal(t, 1, r.Enforced.AllowedOnce)
}

func TestAnIDThatIsUsedAgainKeepsBothAnswers(t *testing.T) {
	r, err := Read(logOf(block("0", "harm", false), answer("0", true), block("0", "harm", false), answer("0", false), answer("earlier", true)), waste)
	require.NoError(t, err)
	assert.Equal(t, Answers{Approved: 1, Refused: 1}, r.Enforced.Stops[0].Answers)
	assert.Equal(t, Answers{Approved: 1}, r.Enforced.Unprompted)
}

func TestAnUnreadableLogGivesNoPartialReport(t *testing.T) {
	_, err := Read(func(yield func(*engine.Record, error) bool) { yield(nil, errors.ErrUnsupported) }, waste)
	assert.ErrorIs(t, err, errors.ErrUnsupported)
}

// BenchmarkRead reads a million calls in ten thousand sessions, one in a hundred of them a stop.
func BenchmarkRead(b *testing.B) {
	for b.Loop() {
		_, err := Read(func(yield func(*engine.Record, error) bool) {
			record := block("", "waste", false)
			for i := range 1_000_000 {
				record.Event.Session, record.Event.ID, record.Reply.Action = strconv.Itoa(i/100), strconv.Itoa(i%100), wire.Proceed
				if i%100 == 0 {
					record.Reply.Action = wire.Block
				}
				yield(&record, nil)
			}
		}, waste)
		require.NoError(b, err)
	}
}

func waste() string { return "waste" }
