package codex

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/bdsl-lang/bdsl/hosts/install"
	"github.com/bdsl-lang/bdsl/internal/jsonedit"
)

// Codex silently skips a hook unless config.toml has its hash, in a table that is named for the hook's place:
//
//	[hooks.state."/home/dev/.codex/hooks.json:pre_tool_use:0:0"]
//	trusted_hash = "sha256:…"

// trust keeps those tables for one file of hooks.
type trust struct {
	file, config string
	hooks        install.Hooks
	install      string // the command that records it
}

// A placed hook is a handler under the key that Codex knows it by.
type placed struct {
	key, event string
	handler    *jsonedit.Value
	ours       bool
}

// places returns all the handlers, the user's too, for the events that we hook.
func (t trust) places(file *jsonedit.Value) (all []placed) {
	for _, event := range t.hooks.Events {
		name := strings.ToLower(regexp.MustCompile(`\B[A-Z]`).ReplaceAllString(event, "_$0"))
		ours := t.hooks.Find(file, event)
		for g, group := range file.At("hooks", event).List() {
			for h, handler := range group.At("hooks").List() {
				isOurs := slices.ContainsFunc(ours, func(path []any) bool { return file.At(path...) == handler })
				all = append(all, placed{fmt.Sprintf("%s:%s:%d:%d", t.file, name, g, h), name, handler, isOurs})
			}
		}
	}
	return all
}

// hash is that of the handler as JSON, with its keys sorted and its defaults filled in.
func (p placed) hash() string {
	handler := map[string]any{"async": false, "timeout": 600}
	_ = json.Unmarshal([]byte(p.handler.Text()), &handler) // Codex could not read it either
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(map[string]any{"event_name": p.event, "hooks": []any{handler}})
	return fmt.Sprintf("sha256:%x", sha256.Sum256(bytes.TrimSpace(text.Bytes())))
}

type hookState struct {
	Hash    string `toml:"trusted_hash"`
	Enabled *bool  `toml:"enabled"`
}

// A configuration is what matters to hooks in one of Codex's TOML files.
type configuration struct {
	Features struct {
		Hooks *bool `toml:"hooks"`
	} `toml:"features"`
	ManagedOnly bool `toml:"allow_managed_hooks_only"`
	Hooks       struct {
		State map[string]hookState `toml:"state"`
	} `toml:"hooks"`
}

// read takes a byte order mark, as Codex does.
func (c *configuration) read(text []byte) error {
	err := toml.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), c)
	if placed, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := placed.Position()
		return fmt.Errorf("line %d: %s", line, strings.TrimPrefix(err.Error(), "toml: "))
	}
	return err
}

func (c *configuration) trusts(p placed) bool {
	state := c.Hooks.State[p.key]
	return state.Hash == p.hash() && (state.Enabled == nil || *state.Enabled)
}

// follow returns config.toml with trust in our hooks as they now are. The user's own keep theirs, though they may have moved up.
func (t trust) follow(text []byte, before, after *jsonedit.Value) ([]byte, error) {
	var old, changed configuration
	if err := old.read(text); err != nil {
		return nil, err
	}
	was, is := t.places(before), t.places(after)
	theirs := slices.DeleteFunc(slices.Clone(is), func(p placed) bool { return p.ours })
	moves, added := map[string]string{}, ""
	for _, p := range was {
		if moves[p.key] = ""; !p.ours {
			moves[p.key], theirs = theirs[0].key, theirs[1:]
		}
	}
	ours := slices.DeleteFunc(is, func(p placed) bool { return !p.ours })
	for _, p := range ours {
		if old.trusts(p) && moves[p.key] == "" {
			delete(moves, p.key)
			continue
		}
		if _, taken := moves[p.key]; !taken {
			moves[p.key] = "" // what an earlier hook in this place left
		}
		added += fmt.Sprintf("\n%s\ntrusted_hash = %q\n", header(p.key), p.hash())
	}
	maps.DeleteFunc(moves, func(from, to string) bool { return from == to })
	newline := "\n"
	if bytes.Contains(text, []byte("\r\n")) {
		newline = "\r\n"
	}
	rest := apartFromTrust(text)
	text = append(moveTables(text, moves, newline), strings.ReplaceAll(added, "\n", newline)...)
	if changed.read(text) != nil || apartFromTrust(text) != rest || slices.ContainsFunc(ours, func(p placed) bool { return !changed.trusts(p) }) {
		return nil, errors.New(`its hooks.state is not written as [hooks.state."KEY"] tables, so the hooks cannot be trusted; rewrite or remove it`)
	}
	return text, nil
}

// apartFromTrust returns all else that a file says. Editing by lines would change that if a long string held a table's header.
func apartFromTrust(text []byte) string {
	all := map[string]any{}
	_ = toml.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), &all) // it has been read
	hooks, _ := all["hooks"].(map[string]any)
	delete(hooks, "state")
	delete(all, "hooks")
	return fmt.Sprint(all, hooks)
}

func header(key string) string {
	quoted, _ := json.Marshal(key) // which TOML reads alike
	return fmt.Sprintf("[hooks.state.%s]", quoted)
}

// moveTables gives hooks' tables new keys, and drops those whose new key is "". It keeps all other text.
func moveTables(text []byte, moves map[string]string, newline string) (kept []byte) {
	dropping := false
	for line := range bytes.Lines(text) {
		words := bytes.TrimSpace(line)
		var table configuration
		if bytes.HasPrefix(words, []byte("[")) {
			dropping = false
			_ = table.read(line) // it may be a line of an array
		}
		for key := range table.Hooks.State {
			if to, moved := moves[key]; to != "" {
				line = []byte(header(to) + newline)
			} else if dropping = moved; dropping && (bytes.HasSuffix(kept, []byte("\n"+newline)) || string(kept) == newline) {
				kept = kept[:len(kept)-len(newline)]
			}
		}
		if !dropping || len(words) == 0 || words[0] == '#' {
			kept = append(kept, line...)
		}
	}
	return kept
}
