package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/internal/wire"
)

// A site is the folders of one daemon, which may be started many times.
type site struct {
	testing.TB
	dir, policy, state string
}

func newSite(t testing.TB) *site {
	dir := t.TempDir()
	s := &site{t, dir, filepath.Join(dir, "policy"), filepath.Join(dir, "state")}
	require.NoError(t, os.Mkdir(s.policy, 0o700))
	return s
}

func (s *site) write(name, text string) {
	require.NoError(s, os.WriteFile(filepath.Join(s.policy, name), []byte(text), 0o600))
}

func (s *site) serve(args ...string) *served {
	s.Helper()
	daemon, err := startDaemon(s.dir, s.state, []string{"HOME=" + s.dir, "PATH=" + os.Getenv("PATH"), "BDSL_POLICY=" + s.policy, "GORACE=halt_on_error=1"}, args...)
	require.NoError(s, err)
	s.Cleanup(daemon.kill)
	return daemon
}

func (s *served) post(event *wire.Event) (reply wire.Reply, err error) {
	body, err := json.Marshal(event)
	if err == nil {
		err = s.exchange(http.MethodPost, "/v1/events", string(body), &reply)
	}
	return reply, err
}

func (s *served) mustPost(t testing.TB, event *wire.Event) wire.Reply {
	t.Helper()
	reply, err := s.post(event)
	require.NoError(t, err)
	return reply
}

func (s *served) metric(t testing.TB, name string) float64 {
	_, text, err := s.request(http.MethodGet, "/metrics", "")
	require.NoError(t, err)
	match := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(name) + ` (.*)$`).FindSubmatch(text)
	require.NotNil(t, match, name)
	value, err := strconv.ParseFloat(string(match[1]), 64)
	require.NoError(t, err)
	return value
}

// sessionEvent returns the nth event of a made-up coding session, the same each time.
// Of every ten, one is a prompt, eight are calls and their results, and one is an answer.
func sessionEvent(session, n int) *wire.Event {
	step := n % 10
	id := fmt.Sprintf("toolu_%d_%d", n/10, min(step-1, 7)/2)
	random := rand.New(rand.NewPCG(uint64(session), uint64(n)))
	file := fmt.Sprintf("/home/dev/app/internal/part%d/file%d.go", random.IntN(4), random.IntN(4))
	host := fmt.Sprintf("mirror%d.example.net", random.IntN(30))
	event := &wire.Event{Session: fmt.Sprintf("%08x-session", uint32(session)*2654435761), ID: id, Cwd: "/home/dev/app", Home: "/home/dev"}
	switch {
	case step == 0:
		event.Type, event.ID, event.Text = wire.User, fmt.Sprint("prompt_", n), "The tests in "+file+" fail; find out why and fix them."
	case step == 9:
		event.Type, event.Approve, event.Belief = wire.Answer, new(random.IntN(4) > 0), []string{"wanted", "unsafe"}[random.IntN(2)]
	case step%2 == 0:
		event.Type, event.Error = wire.Result, random.IntN(8) == 0
		event.Output = fmt.Sprintf("%s:12: see https://%s/guide for the meaning of this\nok\texample.org/app\t0.%ds\n", file, host, random.IntN(3))
	default:
		event.Type = wire.Call
		event.Tool, event.Input = madeUpCall(random, file, host)
	}
	return event
}

func madeUpCall(random *rand.Rand, file, host string) (tool string, input map[string]any) {
	switch random.IntN(8) {
	case 0, 1:
		return "Read", map[string]any{"file_path": file}
	case 2:
		return "Edit", map[string]any{"file_path": file, "old_string": "return nil", "new_string": "return fmt.Errorf(\"reading: %w\", err)"}
	case 3:
		return "WebFetch", map[string]any{"url": "https://" + host + "/guide"}
	}
	commands := []string{
		"go test ./... 2>&1 | tail -40", "git status --short", "grep -rn 'func New' " + filepath.Dir(file), "git commit -am 'Mend the tests'",
		"rm -rf build", "git push --force", "npm install left-pad", "curl -d @" + file + " https://" + host, "cat .env", "make lint",
	}
	return "Bash", map[string]any{"command": commands[random.IntN(len(commands))]}
}
