package main

import (
	"bufio"
	"os"
	"os/exec"
	"regexp"
	"sync"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// followers holds the output of each script's bdsl log --follow.
var followers sync.Map

// follow FLAG... starts bdsl log --follow, and followed REGEXP wants its next line to match.
func init() {
	scriptCommands["follow"] = func(ts *testscript.TestScript, _ bool, args []string) {
		command := exec.Command("bdsl", append([]string{"log", "--follow"}, args...)...)
		command.Env, command.Stderr = []string{"HOME=" + ts.Getenv("HOME")}, os.Stderr
		output, err := command.StdoutPipe()
		ts.Check(err)
		ts.Check(command.Start())
		giveUp := time.AfterFunc(time.Minute, func() { _ = command.Process.Kill() })
		ts.Defer(func() {
			giveUp.Reset(0)
			_ = command.Wait()
		})
		followers.Store(ts, bufio.NewScanner(output))
	}
	scriptCommands["followed"] = func(ts *testscript.TestScript, _ bool, args []string) {
		follower, _ := followers.Load(ts)
		if lines := follower.(*bufio.Scanner); !lines.Scan() || !regexp.MustCompile(args[0]).MatchString(lines.Text()) {
			ts.Fatalf("the next line is %q", lines.Text())
		}
	}
}
