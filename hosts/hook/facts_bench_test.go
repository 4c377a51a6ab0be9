package hook

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var binary = flag.String("bdsl", "", "the binary to time")

// BenchmarkFacts times hooks by turns in a repository of 100,000 files, and in a folder that is not on the disk.
func BenchmarkFacts(b *testing.B) {
	if *binary == "" {
		b.Skip("run make bench-facts")
	}
	dir := b.TempDir()
	b.Chdir(dir)
	b.Setenv("BDSL_POLICY", filepath.Join(dir, "policy"))
	b.Setenv("BDSL_STATE", filepath.Join(dir, "state"))
	app := filepath.Join(dir, "app")
	for i := range 100_000 {
		name := filepath.Join(app, fmt.Sprintf("%d/%d/%d.go", i/1000, i/100%10, i%100))
		require.NoError(b, os.MkdirAll(filepath.Dir(name), 0o700))
		require.NoError(b, os.WriteFile(name, []byte(name), 0o600))
	}
	for _, args := range [][]string{{"init", "-q"}, {"add", "-A"}, {"commit", "-qm", "Start"}, {"gc", "-q"}} {
		settings := []string{"-C", app, "-c", "user.name=Dev", "-c", "user.email=dev@example.com", "-c", "gc.auto=0"}
		require.NoError(b, exec.Command("git", append(settings, args...)...).Run())
	}
	require.NoError(b, os.WriteFile(filepath.Join(app, "5/5/6.go"), []byte("edited"), 0o600))
	serve(b)

	calls := []struct{ name, cwd, command string }{
		{"ordinary-off-disk", "/home/dev/app", "go test ./..."},
		{"ordinary", app, "go test ./..."},
		{"checkout-clean", app, "git checkout -- 5/5/5.go"},
		{"checkout-edited", app, "git checkout -- 5/5/6.go"},
		{"reset-hard", app, "git reset --hard"},
	}
	times := make([][]time.Duration, len(calls))
	for b.Loop() {
		for i, call := range calls {
			payload := fmt.Appendf(nil, `{"hook_event_name": "PreToolUse", "session_id": "%d-%d", "cwd": %q, "tool_name": "Bash", "tool_input": {"command": %q}}`,
				i, len(times[i]), call.cwd, call.command)
			require.NoError(b, os.WriteFile("payload.json", payload, 0o600))
			times[i] = append(times[i], timeProcess(b, *binary, "hook", "claude-code"))
		}
	}
	b.ReportMetric(0, "ns/op")
	for i, call := range calls {
		b.ReportMetric(median(times[i]), "ms/"+call.name)
	}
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
