//go:build hosts

package hosttest

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/daemon/client"
	"github.com/bdsl-lang/bdsl/daemon/daemontest"
)

var (
	binary  = flag.String("bdsl", "", "the binary to test")
	node    = flag.String("node", "", "the node to run the hosts with")
	modules = flag.String("modules", "", "the node_modules that holds the hosts")
)

// patience is generous because OpenClaw starts slowly on a busy machine.
const patience = 4 * time.Minute

// A world is one user's machine: a home, a project, a daemon, and a host that talks to the scripted model.
type world struct {
	*testing.T
	home, modelURL, shellTool string
	env                       []string
	model                     *model
	compat                    object // what the host is told of its models

	commandKey string // the shell tool's argument
	cannotAsk  bool   // an ask is a stop, which the user answers from a terminal
	subagent   func() // has the model hand a task to a subagent, which calls [world.checkTicketIsKnown]
	stops      int    // the calls that did not run
	lastStop   string // the number of the latest that stood for an ask

	asks    chan string // what the host asks its user
	answers chan bool
	idle    chan struct{} // the host has finished a prompt
}

func newWorld(t *testing.T, shellTool string) *world {
	w := &world{
		T: t, shellTool: shellTool, commandKey: "command", compat: object{}, home: t.TempDir(), asks: make(chan string), answers: make(chan bool), idle: make(chan struct{}, 8),
		model: &model{requests: make(chan request), calls: make(chan call)},
	}
	server := httptest.NewServer(w.model)
	t.Cleanup(server.Close)
	w.modelURL = server.URL
	w.env = []string{"HOME=" + w.home, "TMPDIR=" + w.path("tmp"), "PATH=" + filepath.Dir(*node) + ":/usr/bin:/bin", "DO_NOT_TRACK=1"}
	require.NoError(t, os.CopyFS(w.home, os.DirFS("testdata/home")))
	require.NoError(t, os.Mkdir(w.path("tmp"), 0o700))
	t.Cleanup(func() { w.killDaemon() })
	return w
}

func (w *world) path(name string) string { return filepath.Join(w.home, name) }

func (w *world) write(name, text string) {
	require.NoError(w, os.MkdirAll(filepath.Dir(w.path(name)), 0o700))
	require.NoError(w, os.WriteFile(w.path(name), []byte(text), 0o600))
}

func (w *world) command(program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(w.Context(), program, args...)
	command.Dir, command.Env, command.WaitDelay = w.path("project"), w.env, 10*time.Second
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) }
	return command
}

func (w *world) bdsl(args ...string) string {
	output, err := w.command(*binary, args...).CombinedOutput()
	require.NoError(w, err, "%s", output)
	return string(output)
}

// start runs a program until the test ends. It gives each line of output to onLine, with a way to reply.
func (w *world) start(onLine func(line []byte, say func(object)), program string, args ...string) (say func(object)) {
	command := w.command(program, args...)
	stdin, err := command.StdinPipe()
	require.NoError(w, err)
	log, err := os.CreateTemp(w.path("tmp"), "log")
	require.NoError(w, err)
	reader, writer := io.Pipe()
	command.Stdout, command.Stderr = io.MultiWriter(log, writer), log
	require.NoError(w, command.Start())
	say = func(message object) { _, _ = fmt.Fprintln(stdin, mustJSON(message)) }
	go func() {
		lines := bufio.NewScanner(reader)
		for lines.Buffer(nil, 1<<26); lines.Scan(); {
			if onLine != nil {
				onLine(lines.Bytes(), say)
			}
		}
	}()
	w.Cleanup(func() {
		_ = command.Wait()
		_, _ = writer.Close(), log.Close()
		if text, _ := os.ReadFile(log.Name()); w.Failed() {
			w.Logf("%v ended with:\n%s", command.Args, text[max(0, len(text)-4000):])
		}
	})
	return say
}

// ask puts a host's question to the test.
func (w *world) ask(question []byte) bool {
	select {
	case w.asks <- string(question):
		return <-w.answers
	case <-w.Context().Done():
		return false
	}
}

type status struct {
	Policy string
	PID    int
}

// status is zero while no daemon runs.
func (w *world) status() (s status) {
	if daemon, err := client.Find(w.path(".local/state/bdsl")); err == nil {
		_ = daemon.Do(context.Background(), http.MethodGet, "/v1/status", nil, &s)
	}
	return s
}

func (w *world) killDaemon() { daemontest.Kill(w, w.path(".local/state/bdsl")) }

func (w *world) await(what string, done func() bool) {
	w.Helper()
	require.Eventually(w, done, patience, 100*time.Millisecond, "waiting for %s", what)
}

// next returns the model's next request, answering any ask on the way.
func (w *world) next(approve bool) (next request, asked string) {
	w.Helper()
	for {
		select {
		case asked = <-w.asks:
			w.answers <- approve
		case next = <-w.model.requests:
			return next, asked
		case <-time.After(patience):
			w.Fatal("the host stopped asking its model")
		}
	}
}

// run has the model call the shell. It returns the conversation as the model then reads it, and what the user was asked.
func (w *world) run(command string, approve bool) (read, asked string) {
	w.Helper()
	w.model.calls <- call{w.shellTool, object{w.commandKey: command}}
	next, asked := w.next(approve)
	stops := inPlaceOfAsk.FindAllStringSubmatch(string(next.Messages), -1)
	if !w.cannotAsk || stops == nil || stops[len(stops)-1][1] == w.lastStop {
		return string(next.Messages), asked
	}
	asked, w.lastStop = stops[len(stops)-1][0], stops[len(stops)-1][1]
	if !approve {
		return string(next.Messages), asked
	}
	w.bdsl("feedback", "allow", w.lastStop)
	w.stops++
	read, _ = w.run(command, false)
	return read, asked
}

var inPlaceOfAsk = regexp.MustCompile(`bdsl: [^"]*?bdsl feedback allow ([\w-]+)`)

// headless returns a way to prompt a host that runs once for each prompt.
func (w *world) headless(args func(prompt string, resume bool) []string) func(string) {
	resume := false
	return func(prompt string) {
		line := args(prompt, resume)
		resume = true
		command, ended := w.command(line[0], line[1:]...), make(chan []byte, 1)
		go func() {
			output, _ := command.CombinedOutput()
			ended <- output
			w.idle <- struct{}{}
		}()
		w.Cleanup(func() {
			if output := <-ended; w.Failed() {
				w.Logf("%v ended with:\n%s", line, output[max(0, len(output)-2000):])
			}
		})
	}
}

func (w *world) endTurn() {
	w.Helper()
	w.model.calls <- call{}
	select {
	case <-w.idle:
	case <-time.After(patience):
		w.Fatal("the host did not finish its turn")
	}
}
