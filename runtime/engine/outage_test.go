package engine

import (
	"io/fs"
	"iter"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/internal/wire"
)

type unreadableJournal struct{ memoryJournal }

func (*unreadableJournal) Session(Part) iter.Seq2[*Record, error] {
	return func(yield func(*Record, error) bool) { yield(nil, fs.ErrPermission) }
}

func TestAdoptingIntoAnUnreadableSessionFailsAndFreesIt(t *testing.T) {
	e := New(compile(t, ""), Options{Journal: &unreadableJournal{}})
	for range 2 {
		require.ErrorIs(t, e.Adopt(&Record{Event: wire.Event{Type: wire.Usage, Session: "s"}, Change: []byte("{}")}), fs.ErrPermission)
	}
}

func TestALossNotedAtTheEndIsInheritedAfterARestart(t *testing.T) {
	e := taintedParent(t, Options{Journal: &memoryJournal{}})
	send(t, e, `{"type": "end", "incomplete": true}`)
	e = New(e.Policy(), e.options)
	send(t, e, `{"type": "usage", "session": "child", "parent": "s"}`)
	assert.True(t, e.sessions.byID["child"].Taint.Overflowed)
}
