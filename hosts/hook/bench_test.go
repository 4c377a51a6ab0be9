package hook

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var binary = flag.String("bdsl", "", "the binary to time")

// BenchmarkHook times whole processes by turns: the hook, with the daemon up, and an empty Go program. It reports medians.
func BenchmarkHook(b *testing.B) {
	if *binary == "" {
		b.Skip("run make bench-hook")
	}
	call, err := os.ReadFile("../testdata/claude-code/PreToolUse.Bash.json")
	require.NoError(b, err)
	row, err := os.ReadFile("../testdata/claude-code/transcript-row.ask-headless.json")
	require.NoError(b, err)
	dir := b.TempDir()
	b.Chdir(dir)
	b.Setenv("BDSL_POLICY", filepath.Join(dir, "policy"))
	b.Setenv("BDSL_STATE", filepath.Join(dir, "state"))
	b.Setenv("CGO_ENABLED", "0")
	require.NoError(b, os.WriteFile("empty.go", []byte("package main\nfunc main() {}\n"), 0o600))
	require.NoError(b, exec.Command("go", "build", "-o", "empty", "empty.go").Run())
	const transcript = "2ecb0356-0aac-4f6a-873f-28f3d82e4768.jsonl"
	require.NoError(b, os.WriteFile(transcript, bytes.Repeat(append(row, `{"type":"assistant"}`+"\n"...), 1000), 0o600))

	serve(b)

	var hook, empty []time.Duration
	for b.Loop() {
		// A new call each time, so that no verdict is merely recalled.
		n := fmt.Sprint(len(hook))
		payload := strings.NewReplacer("toolu_0001", n, "hello", n, "/home/dev/.claude/projects/-home-dev-project/", "").Replace(string(call))
		require.NoError(b, os.WriteFile("payload.json", []byte(payload), 0o600))
		hook, empty = append(hook, timeProcess(b, *binary, "hook", "claude-code")), append(empty, timeProcess(b, "./empty"))
	}
	require.NoDirExists(b, "state/told")
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(hook), "ms/hook")
	b.ReportMetric(median(empty), "ms/empty")
	b.ReportMetric(median(hook)/median(empty), "times-empty")
}

func serve(b *testing.B) {
	daemon := exec.CommandContext(b.Context(), *binary, "serve", "--listen", "127.0.0.1:0")
	require.NoError(b, daemon.Start())
	b.Cleanup(func() { _ = daemon.Wait() })
	require.Eventually(b, func() bool { _, err := os.Stat("state/address"); return err == nil }, time.Minute, 10*time.Millisecond)
}

func timeProcess(b *testing.B, program string, args ...string) time.Duration {
	payload, err := os.Open("payload.json")
	require.NoError(b, err)
	defer func() { _ = payload.Close() }()
	command := exec.Command(program, args...)
	command.Stdin = payload
	start := time.Now()
	require.NoError(b, command.Run())
	return time.Since(start)
}

func median(times []time.Duration) float64 {
	return slices.Sorted(slices.Values(times))[len(times)/2].Seconds() * 1000
}
