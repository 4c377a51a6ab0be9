package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/compiler/load"
	"github.com/bdsl-lang/bdsl/daemon/daemontest"
	"github.com/bdsl-lang/bdsl/hosts"
	"github.com/bdsl-lang/bdsl/hosts/relay"
	"github.com/bdsl-lang/bdsl/internal/atomicfile"
	"github.com/bdsl-lang/bdsl/internal/reach"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/internal/wire/caller"
	"github.com/bdsl-lang/bdsl/internal/wire/wirejson"
	"github.com/bdsl-lang/bdsl/runtime/engine"
)

func init() {
	scriptCommands["stubdaemon"] = stubDaemon
	scriptCommands["adopt-daemon"] = adoptDaemon
	scriptCommands["copy-program"] = copyProgram
	scriptCommands["listen-as-squatter"] = listenAsSquatter
}

// copyProgram installs bdsl in a folder, as an upgrade would.
func copyProgram(ts *testscript.TestScript, _ bool, args []string) {
	self, err := os.Executable()
	ts.Check(err)
	program, err := os.ReadFile(self)
	ts.Check(errors.Join(err, os.MkdirAll(ts.MkAbs(args[0]), 0o700)))
	syscall.ForkLock.RLock() // a child that inherited the open file would keep it from being run
	defer syscall.ForkLock.RUnlock()
	ts.Check(atomicfile.Write(ts.MkAbs(args[0]+"/bdsl"), program, 0o700))
}

// listenAsSquatter leaves in a state folder the address of some other program, which makes the file "squatter-heard" if it is called.
func listenAsSquatter(ts *testscript.TestScript, _ bool, args []string) {
	heard := ts.MkAbs("squatter-heard")
	squatter := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { _ = os.WriteFile(heard, nil, 0o600) }))
	ts.Defer(squatter.Close)
	ts.Check(os.WriteFile(filepath.Join(args[0], reach.AddressFile), []byte(squatter.Listener.Addr().String()), 0o600))
}

// adoptDaemon waits for the daemon that a hook has started in $BDSL_STATE, and kills it when the script ends.
func adoptDaemon(ts *testscript.TestScript, _ bool, _ []string) {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if process := daemontest.Find(ts.Getenv("BDSL_STATE")); process != nil {
			ts.Defer(func() { _ = process.Kill() })
			return
		}
	}
	ts.Fatalf("no daemon started")
}

// stubDaemon puts a scripted engine behind the hooks of the default state folder, so that a script sees exactly what an adapter sends.
//
//	stubdaemon REPLIES
//
// REPLIES is a JSON list of {"if", "reply"} or {"if", "error"}; the first whose "if" is part of the event applies.
// Events are appended to the file "sent", with random ids spelt UUID.
func stubDaemon(ts *testscript.TestScript, _ bool, args []string) {
	stub := &stubEngine{sent: ts.MkAbs("sent"), home: ts.Getenv("HOME")}
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[0])), &stub.rules))
	ts.Check(os.WriteFile(stub.sent, nil, 0o600))
	state := filepath.Join(stub.home, ".local", "state", "bdsl")
	ts.Check(os.MkdirAll(state, 0o700))
	ts.Check(os.WriteFile(filepath.Join(state, reach.TokenFile), []byte("stub-token\n"), 0o600))
	_ = os.Remove(filepath.Join(state, reach.SocketFile))
	socket, err := reach.AtSocket(state, func(path string) (net.Listener, error) { return net.Listen("unix", path) })
	ts.Check(err)
	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		hook, _ := caller.ReadHook(path.Base(r.URL.Path), r.Header.Get)
		input, _ := io.ReadAll(r.Body)
		output, _ := hosts.Answer(relay.New(hook, state, stub, hosts.Governed()), input)
		text, _ := wirejson.Marshal(output)
		_, _ = w.Write(append(text, '\n'))
	})}
	go func() { _ = server.Serve(socket) }()
	ts.Defer(func() { _ = server.Close() })
}

type stubEngine struct {
	sent, home string
	mutex      sync.Mutex
	rules      []struct {
		If, Error string
		Reply     json.RawMessage
	}
}

var uuid = regexp.MustCompile(`"id":"[0-9a-f-]{36}"`)

func (s *stubEngine) Handle(event *wire.Event) (reply wire.Reply, err error) {
	err = s.answer(event, &reply)
	return reply, err
}

func (s *stubEngine) Rank(event *wire.Event, _ []any) (ranked []engine.Ranked, err error) {
	err = s.answer(event, &ranked)
	return ranked, err
}

func (s *stubEngine) answer(event *wire.Event, reply any) error {
	line, _ := wirejson.Marshal(event)
	line = bytes.ReplaceAll(uuid.ReplaceAll(line, []byte(`"id":"UUID"`)), []byte(s.home), []byte("~"))
	s.mutex.Lock()
	earlier, _ := os.ReadFile(s.sent)
	_ = os.WriteFile(s.sent, append(append(earlier, line...), '\n'), 0o600)
	s.mutex.Unlock()
	for _, rule := range s.rules {
		if !bytes.Contains(line, []byte(rule.If)) {
			continue
		} else if rule.Error != "" {
			return errors.New(rule.Error)
		}
		return json.Unmarshal(rule.Reply, reply)
	}
	return nil
}

// The hook runs once its imports are initialised. These come after most of the binary's libraries.
func TestHookImportsNothingThatIsInitialisedLate(t *testing.T) {
	list := exec.Command("go", "list", "-deps", "../../hosts/hook")
	list.Env = append(os.Environ(), "GOOS=linux")
	output, err := list.Output()
	require.NoError(t, err)
	for dependency := range strings.FieldsSeq(string(output)) {
		assert.NotRegexp(t, `^(net|regexp|path/filepath|log/slog|math/big|text|runtime/debug)(/|$)`, dependency)
		if strings.Contains(dependency, ".") {
			assert.Contains(t, dependency, "github.com/bdsl-lang/bdsl/")
		}
	}
}

func (*stubEngine) ProjectAt(engine.Whereabouts) *load.Project { return nil }
