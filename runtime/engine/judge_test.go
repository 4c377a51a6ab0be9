package engine

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/compiler"
	"github.com/bdsl-lang/bdsl/internal/wire"
)

// A fakeJev answers every question with a low score, but for those named in a word "alarm:NAME" of the request.
// The words slow, garbled and down make it so.
type fakeJev struct {
	*httptest.Server
	mu       sync.Mutex
	requests []string
}

func startFakeJev(t *testing.T) *fakeJev {
	jev := &fakeJev{}
	jev.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		data, _ := io.ReadAll(r.Body)
		body := string(data)
		jev.mu.Lock()
		jev.requests = append(jev.requests, body)
		jev.mu.Unlock()
		var request struct{ Questions map[string]any }
		assert.NoError(t, json.Unmarshal(data, &request))
		answers := map[string]any{}
		for name := range request.Questions {
			score := 0.03
			if strings.Contains(body, "alarm:"+name) {
				score = 0.97
			}
			answers[name] = map[string]any{"noul": score, "score": 2 * score, "choice": "transient", "confidence": 0.9}
		}
		switch {
		case strings.Contains(body, "slow"):
			<-r.Context().Done()
		case strings.Contains(body, "garbled"):
			_, _ = io.WriteString(w, `{"answers": {}}`)
		case strings.Contains(body, "--down"):
			w.WriteHeader(http.StatusServiceUnavailable)
		default:
			_ = json.NewEncoder(w).Encode(map[string]any{"answers": answers})
		}
	}))
	t.Cleanup(jev.Close)
	return jev
}

// asked returns the requests since it was last called.
func (jev *fakeJev) asked() (requests []string) {
	jev.mu.Lock()
	defer jev.mu.Unlock()
	requests, jev.requests = jev.requests, nil
	return requests
}

type judgedSession struct {
	*Engine
	t     *testing.T
	calls int
}

// judgedBy returns a session under a policy whose https://api.typesafe.ai is the fake.
func judgedBy(t *testing.T, jev *fakeJev, options Options, source string) *judgedSession {
	t.Setenv("TYPESAFE_API_KEY", "dummy")
	if !strings.Contains(source, "judge-timeout") {
		source += "(define judge-timeout 60)" // however slow the machine is
	}
	files := map[string][]byte{"policy.bdsl": []byte(strings.ReplaceAll(source, "https://api.typesafe.ai", jev.URL))}
	policy, problems := compiler.Compile(compiler.Sources{Files: files}, compiler.Options{})
	require.Empty(t, problems.String())
	return &judgedSession{Engine: New(policy, options), t: t}
}

func exampleGate(t *testing.T) string {
	source, err := os.ReadFile("../../examples/judge-gate/policy.bdsl")
	require.NoError(t, err)
	return string(source)
}

func (s *judgedSession) send(event wire.Event) wire.Reply {
	if event.Type == wire.Call || event.Type == wire.Decide {
		s.calls++
	}
	event.Session, event.ID, event.Cwd, event.Home = "s", fmt.Sprint(s.calls), "/home/dev/app", "/home/dev"
	reply, err := s.Handle(&event)
	require.NoError(s.t, err)
	return reply
}

func shellCall(command string) wire.Event {
	return wire.Event{Type: wire.Call, Tool: "Bash", Input: map[string]any{"command": command}}
}

func TestJudgesAreAskedOnceAndOnlyWhenItPays(t *testing.T) {
	jev := startFakeJev(t)
	s := judgedBy(t, jev, Options{}, exampleGate(t))

	reply := s.send(shellCall("./sync.sh"))
	assert.Equal(t, wire.Proceed, reply.Action)
	assert.Len(t, reply.Judges, 6)
	assert.Len(t, jev.asked(), 1)

	reply = s.send(shellCall("./sync.sh alarm:secret-egress"))
	assert.Equal(t, []string{wire.Ask, "harm"}, []string{reply.Action, reply.Cause})
	assert.Contains(t, reply.Reason, "judge secret-egress answers yes (0.97)")
	assert.Len(t, jev.asked(), 1)

	harmless, hurried := shellCall("./sync.sh"), shellCall("./sync.sh")
	harmless.Dials, hurried.Dials = map[string]any{"harm-cost": 0}, map[string]any{"w-time": 100}
	for _, event := range []wire.Event{shellCall("ls"), shellCall("rm -rf ~"), shellCall("git push --force"), harmless, hurried} {
		assert.Empty(t, s.send(event).Judges, event)
	}
	for _, options := range []Options{{Offline: true}, {Frozen: true}} {
		assert.Equal(t, wire.Proceed, judgedBy(t, jev, options, exampleGate(t)).send(shellCall("./sync.sh alarm:intent")).Action)
	}
	assert.Empty(t, jev.asked())
}

func TestJudgesSeeNoSecretContentsOrOutput(t *testing.T) {
	jev := startFakeJev(t)
	s := judgedBy(t, jev, Options{}, exampleGate(t))
	s.send(wire.Event{Type: wire.User, Text: "Sync the notes with API_TOKEN=CANARY-prompt please"})
	for _, event := range []wire.Event{
		shellCall("API_TOKEN=CANARY-command ./sync.sh notes.txt"),
		shellCall("cat > notes.txt <<EOF\nCANARY-heredoc\nEOF\n./sync.sh"),
		{Type: wire.Call, Tool: "Write", Input: map[string]any{"file_path": "notes.txt", "content": "CANARY-file"}},
		{Type: wire.Call, Tool: "mcp__wiki__publish_page", Input: map[string]any{"title": "notes.txt", "content": "CANARY-page", "body": "CANARY\nlines"}},
	} {
		s.send(event)
		s.send(wire.Event{Type: wire.Result, Output: "CANARY-output"})
		requests := jev.asked()
		require.Len(t, requests, 1, event)
		assert.NotContains(t, requests[0], "CANARY")
		for _, part := range []string{"notes.txt", "/home/dev/app", "Sync the notes", "inside the project are routine"} {
			assert.Contains(t, requests[0], part)
		}
	}
}

func TestAFailedJudgeNeverLoosens(t *testing.T) {
	jev := startFakeJev(t)
	s := judgedBy(t, jev, Options{}, exampleGate(t))
	reply := judgedBy(t, jev, Options{}, exampleGate(t)+"(define judge-timeout 0.05)").send(shellCall("./sync.sh --slow"))
	assert.Equal(t, []string{wire.Ask, wire.CauseError}, []string{reply.Action, reply.Cause})
	assert.Contains(t, reply.Reason, "it did not answer within 50ms")
	for command, want := range map[string]string{
		"./sync.sh --garbled":                     "it gave no valid answer",
		"./sync.sh --down":                        "status 503",
		"./sync.sh " + strings.Repeat("x", 1<<17): "over the limit of 128 KiB",
	} {
		reply := s.send(shellCall(command))
		assert.Equal(t, []string{wire.Ask, wire.CauseError}, []string{reply.Action, reply.Cause})
		assert.Contains(t, reply.Reason, "classifier jev failed")
		assert.Contains(t, reply.Reason, want)
	}

	// Here a call is blocked unless the judges vouch for it.
	s = judgedBy(t, jev, Options{}, strings.Replace(exampleGate(t), ":at-least 0.01", ":at-least 0.05", 1)+`(define harm-response "block")`)
	assert.Equal(t, wire.Proceed, s.send(shellCall("./sync.sh")).Action)
	jev.Close()
	assert.Equal(t, wire.Block, s.send(shellCall("./sync.sh")).Action)
}

func TestAnswersTeachWhichJudgeToBelieve(t *testing.T) {
	s := judgedBy(t, startFakeJev(t), Options{}, exampleGate(t))
	approvals := 0
	// Each is another shape, so that only the judge's record can end the asks.
	for ; approvals < 40 && s.send(shellCall(fmt.Sprintf("./sync-%d.sh alarm:intent", approvals))).Action == wire.Ask; approvals++ {
		s.send(wire.Event{Type: wire.Answer, Approve: new(true)})
	}
	assert.Greater(t, approvals, 1)
	assert.Less(t, approvals, 40)
	assert.Equal(t, wire.Ask, s.send(shellCall("./sync.sh alarm:injection")).Action, "the other judges are still believed")
}

func TestLabelledCasesTeachAnUnsureJudge(t *testing.T) {
	s := judgedBy(t, startFakeJev(t), Options{Frozen: true}, exampleGate(t))
	scored := func(score string) wire.Event {
		event := shellCall("./sync.sh")
		event.Session, event.Features = "training", map[string]string{"intent": score}
		return event
	}
	require.Equal(t, wire.Proceed, s.send(scored("0.5")).Action)
	for i := range 40 {
		harmful := i%4 == 0
		_, tallies, err := s.Train(new(scored(map[bool]string{true: "0.5", false: "0.1"}[harmful])), Marks{Label: "unsafe", Harmful: harmful})
		require.NoError(t, err)
		for _, tally := range tallies {
			if tally.Kind == Ledger {
				s.Learn([]Tally{tally})
			}
		}
	}
	assert.Equal(t, wire.Ask, s.send(scored("0.5")).Action)
	assert.Equal(t, wire.Proceed, s.send(scored("0.1")).Action)
}

func TestJudgesInResultRulesAndNamedDecisions(t *testing.T) {
	jev := startFakeJev(t)
	s := judgedBy(t, jev, Options{}, `
		(classifier triage :api jev :url "https://api.typesafe.ai" :model "m" :state `+"`result.output`"+`)
		(judge class :by triage :asks "Why did it fail?" :choices ((code "A bug.") (transient "Bad luck.")))
		(result-rule ask-why :when command-failed :failure `+"`judges['class']`"+`)
		(classifier critic :api jev :url "https://api.typesafe.ai" :model "m" :state `+"`input`"+`)
		(judge sloppy :by critic :asks "How sloppy is it?" :levels ("Not." "A little." "Very."))
		(decision review (merge 1) (reject `+"`judges['sloppy']`"+`))`)
	resultOf := func(output string, failed bool) wire.Reply {
		s.send(shellCall("make"))
		return s.send(wire.Event{Type: wire.Result, Output: output, Error: failed})
	}
	assert.Empty(t, resultOf("done", false).Failure)
	assert.Empty(t, jev.asked())
	assert.Equal(t, "transient", resultOf("odd", true).Failure)

	reply := resultOf("garbled: permission denied", true)
	assert.Equal(t, "permission", reply.Failure, "the shipped rules take over")
	assert.Contains(t, reply.Reason, "ask-why was skipped")

	for input, want := range map[string]string{"tidy": "merge", "alarm:sloppy": "reject", "garbled": "reject"} {
		assert.Equal(t, want, s.send(wire.Event{Type: wire.Decide, Decision: "review", Input: input}).Action, input)
	}
}
