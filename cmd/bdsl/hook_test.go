package main

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/internal/client"
)

func init() {
	scriptCommands["stubdaemon"] = stubDaemon
	scriptCommands["adopt-daemon"] = adoptDaemon
}

// adoptDaemon waits for the daemon that a hook has started in $BDSL_STATE, and kills it when the script ends.
func adoptDaemon(ts *testscript.TestScript, _ bool, _ []string) {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		var status struct{ PID int }
		if daemon, err := client.Find(ts.Getenv("BDSL_STATE")); err == nil && daemon.Do(context.Background(), http.MethodGet, "/v1/status", nil, &status) == nil {
			process, err := os.FindProcess(status.PID)
			ts.Check(err)
			ts.Defer(func() { _ = process.Kill() })
			return
		}
	}
	ts.Fatalf("no daemon started")
}

// stubDaemon stands in for the daemon of the default state folder, so that a script sees exactly what an adapter sends.
//
//	stubdaemon REPLIES
//
// REPLIES is a JSON list of {"if", "status", "reply"}; the first whose "if" is part of the request applies, and status 0
// with no reply means never to answer. Requests are appended to the file "sent", with random ids spelt UUID.
func stubDaemon(ts *testscript.TestScript, _ bool, args []string) {
	var rules []struct {
		If     string
		Status int
		Reply  json.RawMessage
	}
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[0])), &rules))
	sent, home := ts.MkAbs("sent"), ts.Getenv("HOME")
	ts.Check(os.WriteFile(sent, nil, 0o600))
	uuid := regexp.MustCompile(`"id":"[0-9a-f-]{36}"`)
	var mutex sync.Mutex
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Header.Get("Authorization") != "Bearer stub-token" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		mutex.Lock()
		earlier, _ := os.ReadFile(sent)
		line := bytes.ReplaceAll(uuid.ReplaceAll(body, []byte(`"id":"UUID"`)), []byte(home), []byte("~"))
		_ = os.WriteFile(sent, append(append(earlier, line...), '\n'), 0o600)
		mutex.Unlock()
		for _, rule := range rules {
			if !strings.Contains(r.URL.Path+string(body), rule.If) {
				continue
			}
			if rule.Reply == nil {
				<-r.Context().Done()
			}
			w.WriteHeader(max(rule.Status, http.StatusOK))
			_, _ = w.Write(rule.Reply)
			return
		}
		_, _ = io.WriteString(w, "{}")
	}))
	ts.Defer(server.Close)
	state := filepath.Join(home, ".local", "state", "bdsl")
	ts.Check(os.MkdirAll(state, 0o700))
	ts.Check(os.WriteFile(filepath.Join(state, "address"), []byte(server.Listener.Addr().String()+"\n"), 0o600))
	ts.Check(os.WriteFile(filepath.Join(state, "token"), []byte("stub-token\n"), 0o600))
}

// The hook runs once its imports are initialised. These come after most of the binary's libraries.
func TestHookImportsNothingThatIsInitialisedLate(t *testing.T) {
	list := exec.Command("go", "list", "-deps", "../../adapters/hook")
	list.Env = append(os.Environ(), "GOOS=linux")
	output, err := list.Output()
	require.NoError(t, err)
	for dependency := range strings.FieldsSeq(string(output)) {
		assert.NotRegexp(t, `^(net|regexp|path/filepath|log/slog|math/big|text)(/|$)`, dependency)
		if strings.Contains(dependency, ".") {
			assert.Contains(t, dependency, "github.com/bdsl-lang/bdsl/")
		}
	}
}
