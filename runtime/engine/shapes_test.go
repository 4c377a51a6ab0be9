package engine

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/internal/wire"
)

const (
	running  = `{"type": "call", "id": %q, "cwd": "/p", "tool": "Bash", "input": {"command": %q}}`
	answerTo = `{"type": "answer", "id": %q, "approve": %t}`

	// Every call that no rule settles is worth a question.
	wary = "(define harm-cost 1000000)"
)

func TestARefusalOutweighsApprovalsFromAFastClock(t *testing.T) {
	e := New(compile(t, ""), Options{})
	for i := range 10 {
		e.Learn([]Tally{shapeTally("rule delete-refs", "/p", "git branch -D", time.Now().UTC().Add(time.Duration(i+1)*time.Hour), true)})
	}
	require.Equal(t, wire.Proceed, send(t, e, running, "a", "git branch -D one").Action)
	send(t, e, answerTo, "a", false)
	assert.Equal(t, "delete-refs", send(t, e, running, "b", "git branch -D two").Rule)
}

func TestADestinationVouchesForNothingThatOnlyNamesIt(t *testing.T) {
	const upload = "curl -T a.log https://logs.example.net/1"
	e := New(compile(t, wary), Options{})
	require.Equal(t, "harm", send(t, e, running, "a", upload).Cause)
	send(t, e, answerTo, "a", true)
	require.Equal(t, wire.Proceed, send(t, e, running, "b", upload+"0").Action)
	assert.Equal(t, wire.Ask, send(t, e, running, "c", upload+" && ./sync.sh logs.example.net").Action)
}

func TestApprovingACallWithNoKnownShapeQuietsNoOther(t *testing.T) {
	e := New(compile(t, wary+"(replace (define call.shapes `[string(call.input.shape)]`))"), Options{})
	send(t, e, running, "a", "fly deploy")
	send(t, e, answerTo, "a", true)
	require.NotEmpty(t, e.Export())
	for _, taught := range e.Export() {
		assert.NotEmpty(t, taught.Context[byShape], taught)
	}
}

func TestForgettingLeavesUsage(t *testing.T) {
	e := New(compile(t, `(belief spent :usage seconds :prior (measure (space :positive-reals) :gamma 1 1)) (decision buy (go (- 1 (mean spent))) (wait 0))`), Options{})
	send(t, e, `{"type": "usage", "id": "u", "seconds": 2}`)
	require.NotEmpty(t, e.Export())
	dropped, err := e.Forgets(Forgetting{All: true}, nil, e.Export())
	require.NoError(t, err)
	assert.Empty(t, dropped)
}
