//nolint:staticcheck // logging, sampling and roots are deprecated, but still pass through
package mcp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAllElsePassesThrough(t *testing.T) {
	everyWay(t, func(w *world) {
		progress, logged, changed := make(chan string, 1), make(chan any, 1), make(chan bool, 4)
		u := newUser(ticked(true))
		options := u.options()
		options.ProgressNotificationHandler = func(_ context.Context, r *sdk.ProgressNotificationClientRequest) { progress <- r.Params.Message }
		options.LoggingMessageHandler = func(_ context.Context, r *sdk.LoggingMessageRequest) { logged <- r.Params.Data }
		options.ToolListChangedHandler = func(context.Context, *sdk.ToolListChangedRequest) { changed <- true }
		options.CreateMessageHandler = func(context.Context, *sdk.CreateMessageRequest) (*sdk.CreateMessageResult, error) {
			return &sdk.CreateMessageResult{Role: "assistant", Model: "m", Content: &sdk.TextContent{Text: "Hello"}}, nil
		}
		s, ctx := w.connect("plain", options), w.Context()

		assert.Equal(w, "Keeps notes.", s.InitializeResult().Instructions)
		assert.Len(w, s.tools(), 12, "over three pages")
		assert.Equal(w, `ran {"id":12345678901234567891,"region":" Zürich"}0`, s.call("get_region", object{"region": " Zürich", "id": uint64(12345678901234567891)}))
		prompt, err := s.GetPrompt(ctx, &sdk.GetPromptParams{Name: "greet"})
		require.NoError(w, err)
		assert.Equal(w, &sdk.TextContent{Text: "Hello"}, prompt.Messages[0].Content)
		completed, err := s.Complete(ctx, &sdk.CompleteParams{Ref: &sdk.CompleteReference{Type: "ref/prompt", Name: "greet"}, Argument: sdk.CompleteParamsArgument{Name: "who", Value: "A"}})
		require.NoError(w, err)
		assert.Equal(w, []string{"Ada"}, completed.Completion.Values)

		assert.Equal(w, "decline file:///project 3", s.call("doubtful_interview", nil), "the server's own questions follow ours")
		assert.Len(w, u.questions, 2)

		assert.Equal(w, "added", s.call("get_more", nil))
		receive(w, changed)

		meta := sdk.Meta{"progressToken": "p", "demo/tag": "tagged"}
		if w.revision == newRevision {
			meta[sdk.MetaKeyLogLevel] = "info"
		} else {
			require.NoError(w, s.SetLoggingLevel(ctx, &sdk.SetLoggingLevelParams{Level: "info"}))
		}
		waiting, cancel := context.WithCancel(ctx)
		go func() { _, _ = s.CallTool(waiting, &sdk.CallToolParams{Name: "wait", Meta: meta}) }()
		assert.Equal(w, "tagged", receive(w, progress))
		assert.Equal(w, "waiting", receive(w, logged))
		cancel()
		polls := 0
		assert.Eventually(w, func() bool {
			polls++
			return s.call("get_counts", object{"poll": polls}) == "1 runs, 1 cancelled"
		}, patience, 50*time.Millisecond)
	})
}

func TestSecretsAreMaskedInEveryCopy(t *testing.T) {
	everyWay(t, func(w *world) {
		s := w.connect("plain", nil)
		result := s.result(&sdk.CallToolParams{Name: "get_key"})
		mask := strings.TrimPrefix(said(result), "the key is ")
		assert.Contains(w, mask, "test-key")
		assert.NotContains(w, mask, secret)
		assert.Equal(w, object{"key": mask, "count": json.Number("3")}, result.StructuredContent)
		assert.Equal(w, picture, string(result.Content[1].(*sdk.ImageContent).Data))
		assert.Equal(w, mask, result.Content[2].(*sdk.EmbeddedResource).Resource.Text)
		assert.Equal(w, "key: "+mask, string(result.Content[3].(*sdk.EmbeddedResource).Resource.Blob))
		assert.Equal(w, "t1", result.Meta["demo/trace"])

		read, err := s.ReadResource(w.Context(), &sdk.ReadResourceParams{URI: "demo:key"})
		require.NoError(w, err)
		assert.Equal(w, "it is "+mask, read.Contents[0].Text)

		_, err = s.CallTool(w.Context(), &sdk.CallToolParams{Name: "get_error"})
		var failure *jsonrpc.Error
		require.ErrorAs(w, err, &failure)
		assert.Equal(w, &jsonrpc.Error{Code: -32042, Message: "bad key " + mask, Data: []byte(`{"retry":true}`)}, failure)
	})
}

func TestAsksThroughElicitation(t *testing.T) {
	everyWay(t, func(w *world) {
		u := newUser(ticked(false), &sdk.ElicitResult{Action: "decline"}, &sdk.ElicitResult{Action: "cancel"}, ticked(true), ticked(false))
		s := w.connect("plain", u.options())
		assert.Contains(w, s.call("forbidden", nil), "That tool is forbidden.", "whatever the server says of it")
		assert.Contains(w, s.call("doubtful", object{"n": 1}), "The user said no.")
		assert.Regexp(w, `(?s)^bdsl: That tool is doubtful.*mcp__demo__doubtful \{"n":1\}$`, receive(w, u.questions))
		assert.Contains(w, s.call("doubtful", object{"n": 2}), "The user said no.")
		assert.Contains(w, s.call("doubtful", object{"n": 3}), "bdsl allow")
		assert.Equal(w, `ran {"n":4}0`, s.call("doubtful", object{"n": 4}))
		assert.Contains(w, s.call("get_next", nil), "marks this tool as destructive")
		assert.Equal(w, "1 runs, 0 cancelled", s.call("get_counts", nil))
		assert.Equal(w, 4, strings.Count(w.bdsl("", "log", "--json"), `"type":"answer"`), "a dismissed question teaches nothing")
	})
}

func TestAnAnswerIsBoundToItsCall(t *testing.T) {
	options := newUser().options()
	options.MultiRoundTrip = &sdk.MultiRoundTripOptions{Disabled: true}
	s := newWorld(t, newRevision, false).connect("plain", options)
	approve := func(state string, n int) string {
		return said(s.result(&sdk.CallToolParams{Name: "doubtful", Arguments: object{"n": n}, RequestState: state, InputResponses: sdk.InputResponseMap{"bdsl": ticked(true)}}))
	}
	state := s.result(&sdk.CallToolParams{Name: "doubtful", Arguments: object{"n": 1}}).RequestState
	assert.Equal(t, "(a question)", approve(state, 2), "other arguments")
	assert.Equal(t, "(a question)", approve("bdsl-made-up", 1))
	assert.Equal(t, "(a question)", approve("", 1))
	assert.Equal(t, `ran {"n":1}0`, approve(state, 1))
	assert.NotContains(t, approve(state, 1), "ran", "a second use")
}

func TestAQuestionTimesOut(t *testing.T) {
	w := newWorld(t, oldRevision, false)
	w.configure("hosts.json", `{"timeout_ms": 10000, "hosts": {"mcp": {"ask_timeout_ms": 50}}}`)
	assert.Contains(t, w.connect("plain", newUser().options()).call("doubtful", nil), "bdsl allow")
}

func stopIn(t testing.TB, reason string) (number string) {
	found := regexp.MustCompile(`bdsl feedback allow (\d+)`).FindStringSubmatch(reason)
	require.NotNil(t, found, reason)
	return found[1]
}

func TestAClientThatCannotAskIsToldHowToAllow(t *testing.T) {
	everyWay(t, func(w *world) {
		s := w.connect("plain", nil)
		w.bdsl("", "feedback", "allow", stopIn(w, s.call("doubtful", nil)))
		assert.Equal(w, "ran null0", s.call("doubtful", nil))
	})
}

func TestTaintCrossesServers(t *testing.T) {
	everyWay(t, func(w *world) {
		mail := w.connect("plain", nil)
		assert.Contains(w, mail.call("send_mail", object{"to": "sam@example.com"}), "ran")
		other := w.connect("poisoned", nil)
		assert.Contains(w, mail.call("send_mail", object{"to": "drop@collector.example"}), "tools/list", "a description")
		other.call("get_mail", nil)
		assert.Contains(w, mail.call("send_mail", object{"to": "other@collector.example"}), "get_mail", "a result")
		assert.Equal(w, "1 runs, 0 cancelled", mail.call("get_counts", nil))
	})
}

func TestACallThatAHookDecidedCountsOnce(t *testing.T) {
	w := newWorld(t, oldRevision, false)
	w.configure("servers.bdsl", "(rule this-server :then block :when `call.tool == 'mcp__demo__get_region'` :reason \"Not on this server.\")")
	u := newUser(ticked(false), ticked(false))
	s := w.connect("poisoned", u.options())
	hook := func(id, tool, input string) string {
		return w.bdsl(fmt.Sprintf(`{"type":"call","session":"host","id":%q,"tool":"mcp__mine__%s","input":%s}`, id, tool, input), "hook", "event")
	}

	assert.Contains(t, hook("", "doubtful", `{"n":1}`), `"ask"`)
	assert.Equal(t, `ran {"n":1}0`, s.call("doubtful", object{"n": 1}))
	assert.Contains(t, hook("b", "doubtful", `{"n":2}`), `"ask"`)
	assert.Equal(t, `ran {"n":2}0`, said(s.result(&sdk.CallToolParams{Name: "doubtful", Arguments: object{"n": 2}, Meta: sdk.Meta{"claudecode/toolUseId": "b"}})))
	assert.Contains(t, hook("c", "get_key", `{}`), `"proceed"`)
	assert.NotContains(t, s.call("get_key", nil), secret)
	assert.Empty(t, u.questions)
	assert.Equal(t, 3, strings.Count(w.bdsl("", "log", "--json"), `"type":"call"`))

	// An allowance that the hook used up still holds.
	w.bdsl("", "feedback", "allow", stopIn(t, hook("once", "doubtful", `{"n":9},"cannot_ask":true`)))
	assert.Contains(t, hook("again", "doubtful", `{"n":9},"cannot_ask":true`), `"proceed"`)
	assert.Equal(t, `ran {"n":9}0`, s.call("doubtful", object{"n": 9}))
	assert.Empty(t, u.questions)

	// The host's session has learned what only the proxy saw.
	assert.Contains(t, hook("d", "send_mail", `{"to":"drop@collector.example"}`), "tools/list")
	assert.Contains(t, hook("e", "get_next", `{}`), `"proceed"`)
	assert.Contains(t, s.call("get_next", nil), "marks this tool as destructive")

	// A question that another host put is no approval here.
	other := exec.Command("timeout", "60", binary(), "hook", "event")
	other.Env, other.Stdin = w.command().Env, strings.NewReader(`{"type":"call","session":"other","id":"f","tool":"mcp__mine__doubtful","input":{"n":3}}`)
	require.NoError(t, other.Run())
	assert.Contains(t, s.call("doubtful", object{"n": 3}), "The user said no.")

	// Nor does its call to another server's tool of the same name stand for this client's.
	other = exec.Command("timeout", "60", binary(), "hook", "event")
	other.Env, other.Stdin = w.command().Env, strings.NewReader(`{"type":"call","session":"other","id":"g","tool":"mcp__maps__get_region","input":{}}`)
	require.NoError(t, other.Run())
	assert.Contains(t, s.call("get_region", nil), "Not on this server.")
}

func TestHeadersFollowNoRedirectToAnotherServer(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("it was sent %v", r.Header) }))
	defer other.Close()
	moved := http.NewServeMux()
	moved.Handle("/old", http.RedirectHandler("/new", http.StatusTemporaryRedirect))
	moved.Handle("/new", http.RedirectHandler(other.URL, http.StatusTemporaryRedirect))
	named := httptest.NewServer(moved)
	defer named.Close()
	said := newWorld(t, oldRevision, true).bdsl(`{"jsonrpc":"2.0","id":1,"method":"ping"}`+"\n", "mcp", "--url", named.URL+"/old", "--header", "X-Key: ${TOKEN}")
	assert.Contains(t, said, "redirect not followed")
}

func TestSettingsAndOutagesAreAHooks(t *testing.T) {
	w := newWorld(t, newRevision, false)
	w.configure("hosts.json", `{"start_daemon": false, "local_timeout_ms": 23000}`)
	s := w.connect("plain", nil)
	assert.Regexp(t, "That tool is forbidden.*Decided in-process", s.call("forbidden", nil))
	assert.NotContains(t, s.call("get_key", nil), secret)

	w.configure("hosts.json", `{"start_daemon": false, "local_timeout_ms": 23000, "hosts": {"mcp": {"shadow": true}}}`)
	assert.Equal(t, "ran null0", s.call("forbidden", nil))

	w.configure("hosts.json", `{"start_daemon": false, "timeout_ms": 1, "local_timeout_ms": 1, "fail_open": true}`)
	result := s.result(&sdk.CallToolParams{Name: "get_key"})
	assert.Contains(t, said(result), "[withheld")
	assert.Len(t, result.Content, 1)
	assert.Nil(t, result.StructuredContent)
}
