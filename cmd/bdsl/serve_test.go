package main

import (
	"cmp"
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"
)

// The commands with which scripts drive a daemon:
//
//	serve [NAME=VALUE]... [FLAG]...        starts one on a free port; sets $ADDRESS, $TOKEN and $STATE; logs to serve.log
//	stop-daemon, kill-daemon               SIGTERM, wanting a clean exit; SIGKILL
//	[!] stall-daemon                       freezes it, or lets it go on
//	[!] post EVENT... | @FILE              posts each, or each line, to /v1/events, and prints the replies
//	[!] http [-H 'K: V']... METHOD PATH [BODY | @FILE]
//	                                       prints the reply, and its status on standard error; ! wants no 200
//	save FROM TO                           writes a policy file, and waits until it is live or refused; prints the status
//	[!] await REGEXP                       waits until the status matches, or does not; prints it
func init() {
	scriptCommands["serve"] = serveCommand
	for name, command := range map[string]func(*testscript.TestScript, *served, bool, []string){
		"stop-daemon":  func(ts *testscript.TestScript, s *served, _ bool, _ []string) { ts.Check(s.stop()) },
		"kill-daemon":  func(_ *testscript.TestScript, s *served, _ bool, _ []string) { s.kill() },
		"stall-daemon": func(ts *testscript.TestScript, s *served, negated bool, _ []string) { ts.Check(s.stall(!negated)) },
		"post":         postCommand,
		"http":         httpCommand,
		"save":         saveCommand,
		"await":        awaitCommand,
	} {
		scriptCommands[name] = func(ts *testscript.TestScript, negated bool, args []string) {
			s, ok := scriptDaemons.Load(ts)
			if !ok {
				ts.Fatalf("%s needs serve first", name)
			}
			command(ts, s.(*served), negated, args)
		}
	}
}

// scriptDaemons holds each script's latest daemon.
var scriptDaemons sync.Map

func serveCommand(ts *testscript.TestScript, _ bool, args []string) {
	var env []string
	for _, name := range []string{"HOME", "PATH", "BDSL_POLICY", "GOCOVERDIR", "GORACE"} {
		env = append(env, name+"="+ts.Getenv(name))
	}
	for ; len(args) > 0 && !strings.HasPrefix(args[0], "-"); args = args[1:] {
		env = append(env, args[0])
	}
	state := cmp.Or(ts.Getenv("BDSL_STATE"), filepath.Join(ts.Getenv("HOME"), ".local/state/bdsl"))
	for i := 1; i < len(args); i++ {
		if args[i-1] == "--state" {
			state = args[i]
		}
	}
	s, err := startDaemon(ts.MkAbs("."), ts.MkAbs(state), env, args...)
	ts.Check(err)
	scriptDaemons.Store(ts, s)
	ts.Defer(s.kill)
	ts.Setenv("ADDRESS", strings.TrimPrefix(s.URL, "http://"))
	ts.Setenv("TOKEN", s.Token)
	ts.Setenv("STATE", ts.MkAbs(state))
}

func postCommand(ts *testscript.TestScript, s *served, negated bool, args []string) {
	for _, arg := range args {
		for event := range strings.Lines(textOf(ts, arg)) {
			httpCommand(ts, s, negated, []string{http.MethodPost, "/v1/events", event})
		}
	}
}

func httpCommand(ts *testscript.TestScript, s *served, negated bool, args []string) {
	var headers []string
	for ; len(args) > 1 && args[0] == "-H"; args = args[2:] {
		headers = append(headers, args[1])
	}
	if len(args) < 2 {
		ts.Fatalf("usage: http [-H HEADER]... METHOD PATH [BODY]")
	}
	status, reply, err := s.request(args[0], args[1], textOf(ts, strings.Join(args[2:], " ")), headers...)
	ts.Check(err)
	_, _ = ts.Stdout().Write(reply)
	_, _ = fmt.Fprintln(ts.Stderr(), status)
	if (status == http.StatusOK) == negated {
		ts.Fatalf("unexpected status %d: %s", status, reply)
	}
}

func textOf(ts *testscript.TestScript, arg string) string {
	if file, ok := strings.CutPrefix(arg, "@"); ok {
		return ts.ReadFile(file)
	}
	return arg
}

func saveCommand(ts *testscript.TestScript, s *served, _ bool, args []string) {
	_, err := s.save(ts.MkAbs(args[1]), ts.ReadFile(args[0]))
	ts.Check(err)
	httpCommand(ts, s, false, []string{http.MethodGet, "/v1/status"})
}

func awaitCommand(ts *testscript.TestScript, s *served, negated bool, args []string) {
	pattern, err := regexp.Compile(args[0])
	ts.Check(err)
	status, err := s.awaitStatus(func(status []byte) bool { return pattern.Match(status) != negated })
	ts.Check(err)
	_, _ = ts.Stdout().Write(status)
}
