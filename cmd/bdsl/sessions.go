package main

import (
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/bdsl-lang/bdsl/hosts"
	"github.com/bdsl-lang/bdsl/hosts/transcript"
	"github.com/bdsl-lang/bdsl/inspect/replay"
	"github.com/bdsl-lang/bdsl/internal/dirs"
	"github.com/bdsl-lang/bdsl/internal/safetext"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/runtime/policy"
)

// A sessionInput reads recorded sessions for a command. It prints what it cannot read, and carries on.
type sessionInput struct {
	bar    *progressbar.ProgressBar // nil unless someone is watching
	failed bool
	found  bool
}

func (in *sessionInput) open(paths []string, showProgress bool) replay.Source {
	if !showProgress || !term.IsTerminal(int(os.Stderr.Fd())) {
		return transcript.Open(hosts.Formats(), paths, nil)
	}
	in.bar = progressbar.NewOptions64(-1,
		progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription("Replaying"), progressbar.OptionShowBytes(true),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetSpinnerChangeInterval(0), progressbar.OptionClearOnFinish())
	return transcript.Open(hosts.Formats(), paths, in.bar)
}

// each passes on the results, and reports the errors between them.
func each[T any](in *sessionInput, results iter.Seq2[T, error]) iter.Seq[T] {
	return func(yield func(T) bool) {
		defer in.clearBar()
		for result, err := range results {
			if in.report(err); err == nil {
				if in.found = true; !yield(result) {
					return
				}
			}
		}
	}
}

// showStage replaces the bar with a few words, for work that comes after the reading.
func (in *sessionInput) showStage(words string) {
	if in.clearBar(); in.bar != nil {
		fmt.Fprintf(os.Stderr, "\r%-40s\r", safetext.Line(safetext.Cut(words, 40)))
	}
}

func (in *sessionInput) clearBar() {
	if in.bar != nil {
		_ = in.bar.Clear()
	}
}

func (in *sessionInput) report(err error) {
	if err == nil {
		return
	}
	in.clearBar()
	text := safetext.Line(err.Error())
	if problem, ok := errors.AsType[*replay.Problem](err); ok && problem.Minor {
		text += " (skipped)"
	} else {
		in.failed = true
	}
	fmt.Fprintln(os.Stderr, text)
}

// err says how the command should end, once everything has been read.
func (in *sessionInput) err() error {
	switch {
	case in.failed:
		return exitCode(1)
	case !in.found:
		return errors.New("found no sessions")
	}
	return nil
}

type judgesFlag struct {
	AskJudges bool `help:"Call the policy's judges, which sends the recorded calls to them."`
}

func (f judgesFlag) newPlayer(policy *policy.Policy, policyDir string) *replay.Player {
	if f.AskJudges {
		return replay.NewJudgedPlayer(policy, replayGovernor(policyDir))
	}
	return replay.NewPlayer(policy, replayGovernor(policyDir))
}

// replayGovernor is where a daemon with this policy would live, so that the rules that guard it apply.
func replayGovernor(policyDir string) engine.Governor {
	if absolute, err := filepath.Abs(policyDir); err == nil {
		policyDir = absolute
	}
	return engine.Governor{PolicyDir: policyDir, StateDir: dirs.State(), Address: "127.0.0.1:8787"}
}
