package main

import (
	"bytes"
	"cmp"
	"embed"
	"encoding/json"
	"slices"
	"strings"

	"github.com/bdsl-lang/bdsl/hosts"
	"github.com/bdsl-lang/bdsl/inspect/replay"
	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/stdlib/shell"
)

//go:embed gate
var gateFiles embed.FS

func gateFile(name string) string { return string(must(gateFiles.ReadFile("gate/" + name))) }

// An input is what a gate decides, as decoded JSON.
type input = map[string]any

// gateCases returns the gate's own cases, and the verdict that each must get.
func gateCases() (inputs []input, verdicts []string) {
	for decoder := json.NewDecoder(bytes.NewBufferString(gateFile("cases.jsonl"))); decoder.More(); {
		var in input
		check(decoder.Decode(&in))
		inputs, verdicts = append(inputs, in), append(verdicts, in["want"].(string))
		delete(in, "want")
	}
	return inputs, verdicts
}

// A recording is real sessions, if there is a corpus.
type recording struct{ sessions []*replay.Session }

func readCorpus(dir string) *recording {
	r := &recording{}
	if dir != "" {
		for session, err := range hosts.Read(dir) {
			r.sessions = append(r.sessions, must(session, err))
		}
	}
	return r
}

// inputs returns about count of the recorded calls, evenly spread, in the gate's terms.
func (r *recording) inputs(count int) []input {
	var calls []*wire.Event
	for _, s := range r.sessions {
		for i := range s.Steps {
			if s.Steps[i].Type == wire.Call {
				calls = append(calls, &s.Steps[i].Event)
			}
		}
	}
	var inputs []input
	for spread := range slices.Chunk(calls, max(1, len(calls)/count)) {
		inputs = append(inputs, gateInput(spread[0]))
	}
	return inputs
}

// gateInput moves a call to the working directory that gate.cedar spells out.
func gateInput(call *wire.Event) input {
	const cwd = "/home/dev/app"
	arguments, _ := call.Input.(map[string]any)
	text := func(key string) string { s, _ := arguments[key].(string); return s }
	command := cmp.Or(text("command"), text("cmd"))
	in := input{"tool": call.Tool, "command": command, "program": "", "path": "", "host": "", "cwd": cwd, "repeats": 0.0}
	var paths []string
	if file := cmp.Or(text("file_path"), text("path")); file != "" {
		paths = []string{file}
	}
	if commands := shell.Parse(command, cwd, "/home/dev"); len(commands) > 0 {
		in["program"], paths = commands[0].Name, commands[0].Paths
	}
	if url := text("url"); url != "" {
		in["host"] = shell.Host(url)
	}
	listed := []any{}
	for _, path := range paths {
		if below, inside := strings.CutPrefix(path, call.Cwd); inside && call.Cwd != "" {
			path = cwd + below
		}
		listed, in["path"] = append(listed, path), path
	}
	in["paths"] = listed
	return in
}
