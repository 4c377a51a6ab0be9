package main

import (
	"bytes"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// A home is a scratch user's, with a git repository to work in. What runs there has none of this process's environment.
type home struct{ dir, project, policy, state, bdsl string }

func newHome() *home {
	dir := must(os.MkdirTemp("", "bdsl-bench"))
	h := &home{dir, filepath.Join(dir, "app"), filepath.Join(dir, ".config/bdsl"), filepath.Join(dir, ".local/state/bdsl"), must(filepath.Abs(*bdslBinary))}
	check(os.MkdirAll(h.project, 0o700))
	check(os.MkdirAll(h.policy, 0o700))
	h.run("", "git", "init", "-q")
	return h
}

func (h *home) remove() {
	h.stopDaemon()
	check(os.RemoveAll(h.dir))
}

func (h *home) stopDaemon() { _ = h.command(h.bdsl, "stop").Run() } // there may be none

func (h *home) command(words ...string) *exec.Cmd {
	command := exec.Command(words[0], words[1:]...)
	command.Dir, command.Env = h.project, []string{"HOME=" + h.dir, "PATH=" + os.Getenv("PATH")}
	return command
}

// run times a process that is piped its input, as a host does it, and returns what it printed.
func (h *home) run(input string, words ...string) (took time.Duration, output []byte) {
	command := h.command(words...)
	command.Stdin = strings.NewReader(input)
	start := time.Now()
	output, err := command.Output()
	took = time.Since(start)
	if err != nil || bytes.Contains(output, []byte("in-process")) {
		log.Panicf("%v: %v: %s", words, err, output)
	}
	return took, output
}

// hook returns the command line that bdsl install writes.
func (h *home) hook(host, event string) []string {
	return append(append([]string{h.bdsl, "hook", host}, strings.Fields(event)...), "--policy", h.policy, "--state", h.state)
}

// transcript returns a new or old one's path, which is where Copilot keeps its own. The other hosts name theirs.
func (h *home) transcript(session string) string {
	dir := filepath.Join(h.dir, ".copilot/session-state", session)
	check(os.MkdirAll(dir, 0o700))
	return filepath.Join(dir, "events.jsonl")
}

func appendLine(path, line string) {
	file := must(os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600))
	must(file.WriteString(line + "\n"))
	check(file.Close())
}
