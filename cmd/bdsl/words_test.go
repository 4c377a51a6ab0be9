package main

import (
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"os/exec"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() {
	scriptCommands["hook-each"] = hookEach
	scriptCommands["live"] = live
	scriptCommands["reasons"] = func(ts *testscript.TestScript, _ bool, _ []string) { printReasons(ts, ts.ReadFile("stdout")) }
}

// live gives each line of a file to a hook, and prints the reasons for its stops.
//
//	live FORMAT FILE
func live(ts *testscript.TestScript, _ bool, args []string) {
	for reply := range hookReplies(ts, args[0], args[1]) {
		printReasons(ts, reply)
	}
}

// printReasons prints the reason of each reply that is a block, whether a hook or replay gave it.
func printReasons(ts *testscript.TestScript, replies string) {
	out := ts.Stdout()
	for decoder := json.NewDecoder(strings.NewReader(replies)); ; {
		var reply struct {
			Action, Reason     string
			HookSpecificOutput struct{ PermissionDecisionReason string }
		}
		if err := decoder.Decode(&reply); err == io.EOF {
			return
		} else if err != nil {
			ts.Fatalf("%v in %s", err, replies)
		}
		if reason := reply.Reason + reply.HookSpecificOutput.PermissionDecisionReason; reason != "" && reply.Action != "proceed" {
			reason, _, _ = strings.Cut(reason, " Stop ") // only a live stop has a number
			_, _ = fmt.Fprintln(out, strings.TrimPrefix(reason, "bdsl: "))
		}
	}
}

// hookEach gives each line of a file to a hook, and prints its answers.
//
//	hook-each FORMAT FILE
func hookEach(ts *testscript.TestScript, _ bool, args []string) {
	out := ts.Stdout()
	for reply := range hookReplies(ts, args[0], args[1]) {
		_, _ = io.WriteString(out, reply)
	}
}

func hookReplies(ts *testscript.TestScript, format, file string) iter.Seq[string] {
	binary, err := exec.LookPath("bdsl")
	ts.Check(err)
	return func(yield func(string) bool) {
		for line := range strings.Lines(ts.ReadFile(file)) {
			hook := exec.Command(binary, "hook", format)
			hook.Dir, hook.Env, hook.Stdin = ts.MkAbs("."), []string{"HOME=" + ts.Getenv("HOME")}, strings.NewReader(line)
			reply, err := hook.Output()
			if ts.Check(err); !yield(string(reply)) {
				return
			}
		}
	}
}
