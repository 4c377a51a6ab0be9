//nolint:staticcheck // logging, sampling and roots are deprecated, but still pass through
package mcp_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/daemon/daemontest"
)

const (
	oldRevision = "2025-11-25"
	newRevision = "2026-07-28"
	patience    = time.Minute
)

const policy = `
(rule forbidden :then block :when ` + "`call.tool.endsWith('__forbidden')`" + ` :reason "That tool is forbidden.")
(rule doubtful :then ask :when ` + "`call.tool.contains('__doubtful')`" + ` :reason "That tool is doubtful.")
(secret test-key "TESTKEY-[0-9a-f]{16}")`

// binary builds bdsl for the first test that needs it, so that no fuzzing process does.
var binary func() string

func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "serve" {
		serve(os.Args[2])
	}
	dir, err := os.MkdirTemp("", "bdsl")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	binary = sync.OnceValue(func() string {
		if output, err := exec.Command("go", "build", "-o", dir, "../../cmd/bdsl").CombinedOutput(); err != nil {
			panic(fmt.Sprintf("%v: %s", err, output))
		}
		return filepath.Join(dir, "bdsl")
	})
	m.Run()
}

// A world is one user's home. The test's process is the client, and the first proxy starts a daemon.
type world struct {
	*testing.T
	home, revision string
	overHTTP       bool
}

func newWorld(t *testing.T, revision string, overHTTP bool) *world {
	w := &world{t, t.TempDir(), revision, overHTTP}
	w.configure("test.bdsl", policy)
	w.configure("hosts.json", `{"timeout_ms": 10000, "local_timeout_ms": 15000}`)
	t.Cleanup(func() { daemontest.Kill(t, filepath.Join(w.home, ".local/state/bdsl")) })
	return w
}

// everyWay runs a test on both revisions and both transports.
func everyWay(t *testing.T, test func(*world)) {
	for _, revision := range []string{oldRevision, newRevision} {
		for transport, overHTTP := range map[string]bool{"stdio": false, "http": true} {
			t.Run(revision+"/"+transport, func(t *testing.T) { test(newWorld(t, revision, overHTTP)) })
		}
	}
}

func (w *world) configure(name, text string) {
	dir := filepath.Join(w.home, ".config/bdsl")
	require.NoError(w, os.MkdirAll(dir, 0o700))
	require.NoError(w, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
}

func (w *world) command(args ...string) *exec.Cmd {
	command := exec.Command(binary(), args...)
	command.Dir, command.Env = w.home, []string{"HOME=" + w.home, "PATH=" + os.Getenv("PATH"), "TOKEN=letmein"}
	return command
}

func (w *world) bdsl(input string, args ...string) string {
	command := w.command(args...)
	command.Stdin = strings.NewReader(input)
	output, err := command.CombinedOutput()
	require.NoError(w, err, "%s", output)
	return string(output)
}

// upstream returns the arguments that name a new server. Over HTTP it wants a token.
func (w *world) upstream(flavour string) []string {
	if !w.overHTTP {
		self, err := os.Executable()
		require.NoError(w, err)
		return []string{"--", self, "serve", flavour}
	}
	server := newServer(flavour)
	handler := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server },
		&sdk.StreamableHTTPOptions{Stateless: w.revision == newRevision, PropagateRequestCancellation: true})
	listening := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer letmein" || r.Header.Get("Mcp-Session-Id") != "" && r.Header.Get("Mcp-Protocol-Version") != w.revision {
			http.Error(out, "wrong headers", http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(out, r)
	}))
	w.Cleanup(listening.Close)
	return []string{"--url", listening.URL, "--header", "Authorization: Bearer ${TOKEN}"}
}

type session struct {
	*sdk.ClientSession
	w *world
}

// connect starts a proxy, and lists its tools as any client does.
func (w *world) connect(flavour string, options *sdk.ClientOptions) session {
	c := sdk.NewClient(&sdk.Implementation{Name: "test"}, options)
	c.AddRoots(&sdk.Root{URI: "file:///project"})
	command := w.command(append([]string{"mcp"}, w.upstream(flavour)...)...)
	command.Stderr = w.Output()
	connected, err := c.Connect(w.Context(), &sdk.CommandTransport{Command: command, TerminateDuration: patience}, &sdk.ClientSessionOptions{ProtocolVersion: w.revision})
	require.NoError(w, err)
	w.Cleanup(func() { require.NoError(w, connected.Close()) })
	require.Equal(w, w.revision, connected.InitializeResult().ProtocolVersion)
	s := session{connected, w}
	s.tools()
	return s
}

func (s session) tools() (names []string) {
	for tool, err := range s.Tools(s.w.Context(), nil) {
		require.NoError(s.w, err)
		names = append(names, tool.Name)
	}
	return names
}

func (s session) result(params *sdk.CallToolParams) *sdk.CallToolResult {
	s.w.Helper()
	ctx, cancel := context.WithTimeout(s.w.Context(), patience)
	defer cancel()
	result, err := s.CallTool(ctx, params)
	require.NoError(s.w, err)
	return result
}

func (s session) call(tool string, arguments object) string {
	s.w.Helper()
	return said(s.result(&sdk.CallToolParams{Name: tool, Arguments: arguments}))
}

func said(result *sdk.CallToolResult) string {
	if result.NeedsInput() {
		return "(a question)"
	}
	return result.Content[0].(*sdk.TextContent).Text
}

// A user gives the answers that are queued for them, and keeps the questions.
type user struct {
	answers   chan *sdk.ElicitResult
	questions chan string
}

func newUser(answers ...*sdk.ElicitResult) *user {
	u := &user{make(chan *sdk.ElicitResult, len(answers)), make(chan string, 16)}
	for _, answer := range answers {
		u.answers <- answer
	}
	return u
}

func ticked(approve bool) *sdk.ElicitResult {
	return &sdk.ElicitResult{Action: "accept", Content: object{"approve": approve}}
}

func (u *user) options() *sdk.ClientOptions {
	return &sdk.ClientOptions{ElicitationHandler: func(ctx context.Context, r *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
		u.questions <- r.Params.Message
		if r.Params.Message == "Who are you?" {
			return &sdk.ElicitResult{Action: "decline"}, nil
		}
		select {
		case answer := <-u.answers:
			return answer, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}}
}

func receive[T any](t testing.TB, from chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(patience):
		t.Fatal("nothing came")
	}
	return value
}
