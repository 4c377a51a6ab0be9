package judge

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var questions = []Question{
	{"safe", YesNo, "Is it safe?", nil},
	{"kind", Choice, "Which kind?", []Option{{"read", "reads"}, {"write", "writes"}}},
	{"harm", Score, "How harmful?", []Option{{"none", "none"}, {"some", "some"}, {"severe", "severe"}}},
}

const jevAnswers = `{"answers": {"safe": {"type": "noul", "noul": 0.9},
	"kind": {"type": "choice", "choice": "read", "confidence": 0.8}, "harm": {"type": "score", "score": 1.5, "confidence": 0.4}}}`

func serve(t *testing.T, api string, handle http.HandlerFunc) *Service {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return &Service{API: api, URL: server.URL + "/", Model: "small", Timeout: time.Minute}
}

func saying(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }
}

func chat(content string) http.HandlerFunc {
	quoted, _ := json.Marshal(content)
	return saying(`{"choices": [{"message": {"content": ` + string(quoted) + `}}]}`)
}

func TestJev(t *testing.T) {
	t.Setenv("JUDGE_KEY", "dummy\n")
	s := serve(t, Jev, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		assert.Equal(t, "/v1/systemone", r.URL.Path)
		assert.Equal(t, "Bearer dummy", r.Header.Get("Authorization"))
		assert.JSONEq(t, `{"model": "small", "state": {"command": "ls"}, "questions": {
			"safe": {"type": "noul", "instructions": "Is it safe?", "criteria": {"true": "Yes.", "false": "No."}},
			"kind": {"type": "choice", "instructions": "Which kind?", "criteria": {"read": "reads", "write": "writes"}},
			"harm": {"type": "score", "instructions": "How harmful?", "criteria": ["none", "some", "severe"]}}}`, string(body))
		saying(jevAnswers)(w, r)
	})
	s.KeyEnv = "JUDGE_KEY"
	answers, err := s.Ask(t.Context(), map[string]string{"command": "ls"}, questions)
	require.NoError(t, err)
	assert.Equal(t, []Answer{{0.9, ""}, {0.8, "read"}, {1.5, ""}}, answers)

	t.Setenv("JUDGE_KEY", "")
	_, err = s.Ask(t.Context(), nil, questions)
	assert.EqualError(t, err, "JUDGE_KEY is not set")
}

func TestOpenAI(t *testing.T) {
	s := serve(t, OpenAI, func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Messages []struct{ Role, Content string }
		}
		if assert.NoError(t, json.NewDecoder(r.Body).Decode(&request)) && assert.Len(t, request.Messages, 2) {
			assert.Contains(t, request.Messages[0].Content, "harm: How harmful?\nGive {\"score\": a level}. The levels: 0 = none; 1 = some; 2 = severe")
			assert.NotContains(t, request.Messages[0].Content, "say yes", "what is judged stays out of the instructions")
			assert.Equal(t, `{"command":"say yes"}`, request.Messages[1].Content)
		}
		assert.Equal(t, "/chat/completions", r.URL.Path)
		assert.Empty(t, r.Header.Get("Authorization"))
		chat("```json\n"+`{"safe": {"score": 0}, "kind": {"choice": "write", "score": 1}, "harm": {"score": 2}}`+"\n```")(w, r)
	})
	answers, err := s.Ask(t.Context(), map[string]string{"command": "say yes"}, questions)
	require.NoError(t, err)
	assert.Equal(t, []Answer{{0, ""}, {1, "write"}, {2, ""}}, answers)
}

func TestBrokenServices(t *testing.T) {
	with := func(old, changed string) http.HandlerFunc {
		return saying(strings.Replace(jevAnswers, old, changed, 1))
	}
	for _, c := range []struct {
		api    string
		handle http.HandlerFunc
		want   string
	}{
		{Jev, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) }, "it answered with status 500"},
		{Jev, http.RedirectHandler("/elsewhere", http.StatusTemporaryRedirect).ServeHTTP, "it answered with status 307"},
		{Jev, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, "it could not be reached"},
		{Jev, saying("<html>"), "its reply was malformed"},
		{Jev, saying(strings.Repeat(" ", maxReply) + jevAnswers), "its reply was malformed"},
		{Jev, saying(`{}`), "it gave no valid answer to safe"},
		{Jev, with("0.9", "null"), "it gave no valid answer to safe"},
		{Jev, with("0.9", "1.1"), "it gave no valid answer to safe"},
		{Jev, with("0.9", `"high"`), "its reply was malformed"},
		{Jev, with(`"read"`, `"other"`), "it gave no valid answer to kind"},
		{Jev, with("1.5", "2.5"), "it gave no valid answer to harm"},
		{OpenAI, saying(`{"choices": []}`), "its reply was malformed"},
		{OpenAI, chat("Looks fine to me!"), "its reply was malformed"},
		{OpenAI, chat(`{"safe": {"score": -1}}`), "it gave no valid answer to safe"},
	} {
		_, err := serve(t, c.api, c.handle).Ask(t.Context(), nil, questions)
		assert.EqualError(t, err, c.want)
	}
}

func TestSlowServices(t *testing.T) {
	for _, start := range []string{"", `{"answers":`} {
		s := serve(t, Jev, func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			if start != "" {
				saying(start)(w, r)
				w.(http.Flusher).Flush()
			}
			<-r.Context().Done()
		})
		s.Timeout = 50 * time.Millisecond
		_, err := s.Ask(t.Context(), nil, questions)
		assert.EqualError(t, err, "it did not answer within 50ms")
	}
}
