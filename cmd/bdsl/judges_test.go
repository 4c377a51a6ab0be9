package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// "fake-model FILE" starts an OpenAI-compatible judge, and writes a policy file that defines judge-url.
// Its question harm scores 0.5 if the request holds the word risky, and otherwise 0.1. The word broken breaks it.
func init() {
	scriptCommands["fake-model"] = func(ts *testscript.TestScript, _ bool, args []string) {
		server := httptest.NewServer(http.HandlerFunc(fakeModel))
		ts.Defer(server.Close)
		ts.Check(os.WriteFile(ts.MkAbs(args[0]), fmt.Appendf(nil, "(define judge-url %q)\n", server.URL), 0o600))
	}
}

func fakeModel(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	answer := `{"harm": {"score": 0.1}}`
	if strings.Contains(string(body), "risky") {
		answer = `{"harm": {"score": 0.5}}`
	} else if strings.Contains(string(body), "broken") {
		answer = "I cannot say."
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"choices": []any{map[string]any{"message": map[string]string{"content": answer}}}})
}
