package codex

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/bdsl-lang/bdsl/compiler/load"
	"github.com/bdsl-lang/bdsl/hosts/install"
)

func readConfiguration(path string) (c configuration) {
	text, _ := os.ReadFile(path)
	_ = c.read(text) // one that is broken sets nothing
	return c
}

// unreadable reports a file of hooks that is not strict JSON.
func unreadable(file string) []string {
	if text, err := os.ReadFile(file); err != nil || json.Valid(text) {
		return nil
	}
	return []string{"Codex skips every hook in " + file + ", which is not plain JSON; remove its comments, trailing commas or byte order mark"}
}

// obstacles returns what keeps the hooks from running in a project, each with its fix.
func (t trust) obstacles(project string) (found []string) {
	found = unreadable(t.file)
	root, _ := load.RepositoryOf(project)
	requirements := filepath.Join(machineDir(), "requirements.toml")
	for _, path := range slices.Compact([]string{requirements, filepath.Join(root, ".codex", "config.toml"), t.config}) {
		if on := readConfiguration(path).Features.Hooks; on != nil && !*on {
			found = append(found, "all hooks are off; remove hooks = false under [features] in "+path)
		}
	}
	if readConfiguration(requirements).ManagedOnly && !hooksIn(machineDir(), true).Installed() {
		found = append(found, "your hooks are off by allow_managed_hooks_only in "+requirements+"; ask your administrator to run bdsl install codex --managed")
	}
	config := readConfiguration(t.config)
	ours := slices.DeleteFunc(t.places(install.ReadSettings(t.file)), func(p placed) bool { return !p.ours })
	if slices.ContainsFunc(ours, func(p placed) bool { return !config.trusts(p) }) {
		return append(found, "the hooks in "+t.file+" are not trusted or not enabled, so Codex skips them; run "+t.install)
	}
	// The hash is Codex's own affair, and a later version may work it out otherwise.
	for _, hook := range listHooks(project) {
		if hook.TrustStatus != "trusted" && slices.ContainsFunc(ours, func(p placed) bool { return p.key == hook.Key }) {
			return append(found, "this version of Codex has not trusted the hooks in "+t.file+", and skips them; trust them with /hooks in Codex")
		}
	}
	return found
}

type listedHook struct{ Key, TrustStatus string }

// listHooks asks Codex which hooks it finds in a folder. It returns none if Codex is not there to ask.
func listHooks(dir string) []listedHook {
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
	defer cancel()
	server := exec.CommandContext(ctx, "codex", "app-server")
	requests, _ := server.StdinPipe()
	replies, _ := server.StdoutPipe()
	if server.Start() != nil {
		return nil
	}
	defer func() { _, _ = requests.Close(), server.Wait() }()
	context.AfterFunc(ctx, func() { _ = replies.Close() }) // its launcher's child may hold the pipe
	quoted, _ := json.Marshal(dir)
	_, _ = io.WriteString(requests, `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"bdsl","version":"1"}}}`+"\n"+`{"method":"initialized"}`+"\n")
	_, _ = fmt.Fprintf(requests, `{"id":2,"method":"hooks/list","params":{"cwds":[%s]}}`+"\n", quoted)
	for decoder := json.NewDecoder(replies); ; {
		var reply struct {
			ID     int
			Result struct {
				Data [1]struct{ Hooks []listedHook }
			}
		}
		if decoder.Decode(&reply) != nil || reply.ID == 2 {
			return reply.Result.Data[0].Hooks
		}
	}
}
