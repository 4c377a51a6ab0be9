package engine

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// twins run one policy. The cold one's frames recall nothing.
type twins struct{ warm, cold *Engine }

func newTwins(t *testing.T, sources compiler.Sources) twins {
	engine := func(cold bool) *Engine {
		p, found := compiler.Compile(sources, compiler.Options{Cache: &cache})
		require.NotNil(t, p, found.String())
		p.Graph.Naive = cold
		return New(p, Options{Key: []byte("key"), Governor: testGovernor, Offline: true, Repeatable: true})
	}
	return twins{engine(false), engine(true)}
}

// agree sends an event to both, and returns the reply that they share.
func (e twins) agree(t *testing.T, event wire.Event) wire.Reply {
	if event.Time.IsZero() {
		event.Time = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	}
	got, gotErr := e.warm.Handle(new(event))
	want, wantErr := e.cold.Handle(new(event))
	require.Equal(t, fmt.Sprint(wantErr), fmt.Sprint(gotErr))
	assert.InDeltaMapValues(t, want.EU, got.EU, 1e-9)
	assert.InDeltaMapValues(t, want.Beliefs, got.Beliefs, 1e-9)
	want.EU, got.EU, want.Beliefs, got.Beliefs = nil, nil, nil, nil
	require.Equal(t, want, got, "%+v", event)
	return got
}

// The sessions of each policy's own tests are dealt into one another, and sent with other settings and folders.
func TestRecallChangesNoReplyOfAWrittenPolicy(t *testing.T) {
	for _, folder := range []string{"bdsl/tests", "bdsl/packs/*", "examples/night-shift", "examples/office-hours", "examples/risks-add-up", "examples/judge-gate"} {
		folders, err := filepath.Glob("../../" + folder)
		require.NoError(t, err)
		require.NotEmpty(t, folders)
		for _, folder := range folders {
			t.Run(filepath.Base(folder), func(t *testing.T) {
				sources, err := compiler.ReadFolder(folder)
				require.NoError(t, err)
				e, w := newTwins(t, sources), writer{rand.New(rand.NewPCG(3, 5))}
				p := e.warm.Policy()
				require.NotEmpty(t, p.Tests)
				for i, test := range p.Tests {
					steps := slices.Concat(p.Tests[w.IntN(len(p.Tests))].Steps, test.Steps)
					profile, root := w.pick("", w.pick(policy.Names(p.Profiles)...)), w.pick("", "", "/home/dev", "/srv/other")
					for _, step := range steps[max(0, len(steps)-40):] {
						if step.Want == nil {
							step.Event.Session, step.Event.Profile, step.Event.Root = fmt.Sprint(i), profile, root
							e.agree(t, step.Event)
						}
					}
				}
			})
		}
	}
}

const mixedInputs = `
(dial word "a") (dial limit 1) (counter results :add true) (memory last :set ~call.tool~)
(taint-source a :when ~call.tool == 'a'~) (taint-source b :when ~result.output == 'b'~)
(define words (list "b" "ab")) (define tool-is-a ~call.tool == 'a'~)
(fragment is-a ((s string)) ~s == 'a' || call.tool == 'ab' && dials['word'] == s~)
(fragment has-b ((l dyn)) ~l.exists(v0, v0 == 'b')~)
(feature tainted (cases (yes ~'a' in taint.sources~) (no else)))
(rule uses-all :then ask :stakes limit :when ~call.tool == 'none' && tool_is_a && is_a(call.tool) && has_b(words)~)
`

// Made-up rules read names beside all that changes between two calls with the same names.
func TestRecallChangesNoReplyOfAMadeUpPolicy(t *testing.T) {
	w := writer{rand.New(rand.NewPCG(13, 17))}
	names := []string{"call.tool", "call.root.substring(1)", "call.home.substring(1)", "call.masks"}
	texts := slices.Concat(names, names, []string{"dials['word']", "session.prompt", "call.agent", "history.last_tool", "memories['last']",
		"call.cwd.substring(1)", "world.?branch.orValue('')", "'ab'.substring(counters['results'] % 2)", "'ab'.substring(world.now.getHours() / 12)"})
	lists := []string{"taint.sources.map(s, s + '')", "call.hints", "history.tools", "[call.tool, call.tool + 'b']"}
	rules := map[string]bool{}
	for range 8 {
		source := strings.ReplaceAll(mixedInputs, "~", "`")
		for i := range 12 {
			source += fmt.Sprintf("(rule r%d :then %s :when `%s && %s`)\n", i, w.pick("ask", "ask :stakes limit", "block", "proceed"),
				w.condition(0, names, lists[:2]), w.condition(w.IntN(3), texts, lists)+" && "+w.pick(texts...)+" == '"+w.word()+"'")
		}
		source += fmt.Sprintf("(rule each :then ask :stakes 1 :each x :in `%s` :when `%s`)", w.pick(lists...), w.condition(1, append(texts, "x"), lists))
		e := newTwins(t, compiler.Sources{Files: map[string][]byte{"p.bdsl": []byte(source)}})
		for i := range 300 {
			call := *w.call()
			call.Session, call.ID, call.Agent = fmt.Sprint(i/10), fmt.Sprint(i), w.word()
			call.Root, call.Home, call.Hints = w.pick("/a", "/b"), "/ab", [][]string{nil, nil, {"a"}, {"a", "b"}}[w.IntN(4)]
			call.Cwd, call.World = call.Root+w.pick("", "/a"), map[string]any{"branch": w.word()}
			call.Dials, call.Time = map[string]any{"word": w.word(), "limit": float64(w.IntN(3))}, time.Unix(int64(i)*5*3600, 0)
			rules[e.agree(t, call).Rule] = true
			next := wire.Event{Type: w.pick(wire.Result, wire.Result, wire.Answer, wire.User), Session: call.Session, Time: call.Time}
			next.ID, next.Output, next.Text, next.Approve = call.ID, w.word(), w.word(), new(w.IntN(2) == 0)
			e.agree(t, next)
		}
	}
	assert.Greater(t, len(rules), 8, "too few of the rules ever decide")
}

func TestWhatALateEventFoundIsNotRecalled(t *testing.T) {
	p := compile(t, "(rule r :then ask :each n :in `lists.range(50000)` :when `n % 2 == size(call.tool)`)")
	found := func(deadline *runtime.Deadline) any {
		turn := New(p, Options{}).newTurn(&wire.Event{Type: wire.Call, Tool: "a"})
		defer turn.release()
		turn.frame.Deadline = deadline
		turn.frame.Recall(wire.Call)
		return len(policy.Match{Rule: policy.Find(p.Rules, "r")}.Found(turn.frame))
	}
	require.Less(t, found(new(runtime.NewDeadline(t.Context(), runtime.Fixed(time.Millisecond), true))), 25000)
	assert.Equal(t, 25000, found(nil))
}

func TestRecallKeepsNothingOfItsSender(t *testing.T) {
	e := New(compile(t, "(define hints `call.tool == 'a' ? call.hints : []`) (rule r :then block :when `call.input.hint in hints`)"), Options{})
	for i := range 2 {
		hints := []string{"destructive"}
		reply, err := e.Handle(&wire.Event{Type: wire.Call, Session: fmt.Sprint(i), Tool: "a", Hints: hints, Input: map[string]any{"hint": hints[0]}})
		require.NoError(t, err)
		assert.Equal(t, wire.Block, reply.Action)
		hints[0] = "used again"
	}
}

// It takes the race detector to see a list that fills itself in when it is read.
func TestRecalledListsCanBeShared(t *testing.T) {
	p := compile(t, "(define mixed `lists.range(500 + size(call.tool)) + [1]`)"+
		"(rule r :then block :when `call.input.search ? call.input.n in mixed : mixed[call.input.n] == 0`)")
	e := New(p, Options{})
	for i := range 20 {
		frame := func(search bool) *turn {
			turn := e.newTurn(&wire.Event{Type: wire.Call, Tool: fmt.Sprint("tool", i), Input: map[string]any{"search": search, "n": 0.0}})
			turn.frame.Recall(wire.Call)
			return turn
		}
		check := func(turn *turn) { assert.Equal(t, "true", outcomeOf(turn, policy.Find(p.Rules, "r"))) }
		first := frame(false)
		check(first)
		first.release()
		var readers sync.WaitGroup
		for _, turn := range []*turn{frame(true), frame(true)} {
			readers.Go(func() { check(turn) })
		}
		readers.Wait()
	}
}
