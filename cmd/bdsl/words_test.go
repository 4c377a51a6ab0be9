package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() {
	scriptCommands["live"] = live
	scriptCommands["reasons"] = func(ts *testscript.TestScript, _ bool, _ []string) { printReasons(ts, ts.ReadFile("stdout")) }
}

// live gives each line of a file to a hook, and prints the reasons for its stops.
//
//	live FORMAT FILE
func live(ts *testscript.TestScript, _ bool, args []string) {
	binary, err := exec.LookPath("bdsl")
	ts.Check(err)
	for line := range strings.Lines(ts.ReadFile(args[1])) {
		hook := exec.Command(binary, "hook", args[0])
		hook.Dir, hook.Env, hook.Stdin = ts.MkAbs("."), []string{"HOME=" + ts.Getenv("HOME")}, strings.NewReader(line)
		reply, err := hook.Output()
		ts.Check(err)
		printReasons(ts, string(reply))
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
			_, _ = fmt.Fprintln(out, strings.TrimPrefix(reason, "bdsl: "))
		}
	}
}
