package main

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/bdsl-lang/bdsl/internal/wire"
)

// callFlags describe a call on the command line.
type callFlags struct {
	Command string            `short:"c" help:"A shell command to decide."`
	Tool    string            `help:"The tool that is called." default:"Bash"`
	Input   string            `help:"The input of the tool or the decision, as JSON." placeholder:"JSON"`
	Cwd     string            `help:"The agent's working directory; by default this one." placeholder:"DIR"`
	Session string            `help:"The session that the call belongs to; by default a new one."`
	Profile string            `help:"The profile to decide by."`
	Dial    map[string]string `help:"Override a dial." placeholder:"NAME=VALUE"`
	Feature map[string]string `help:"Supply a feature's value." placeholder:"NAME=VALUE"`
}

// event returns the call that the flags describe or, if they describe none, the event on standard input.
func (f *callFlags) event() (*wire.Event, error) {
	event := &wire.Event{}
	var err error
	switch {
	case f.Command != "" && f.Input != "":
		return nil, usageError("give a command or --input, not both")
	case f.Command != "":
		event.Tool, event.Input = f.Tool, map[string]any{"command": f.Command}
	case f.Input != "":
		event.Tool, err = f.Tool, f.readInput(&event.Input)
	default:
		err = f.readInput(event)
	}
	if event.Type == "" {
		event.Type = wire.Call
	}
	// An event with a session of its own is an adapter's, and is passed on as it is.
	if event.Session == "" && event.Type == wire.Call {
		here, _ := os.Getwd()
		home, _ := os.UserHomeDir()
		event.Session, event.ID = "cli-"+rand.Text()[:8], cmp.Or(event.ID, "cli-"+rand.Text()[:8])
		event.Cwd, event.Home = cmp.Or(event.Cwd, here), cmp.Or(event.Home, home)
	}
	event.Session = cmp.Or(f.Session, event.Session)
	f.adjust(event)
	return event, err
}

func (f *callFlags) adjust(event *wire.Event) {
	event.Cwd, event.Profile = cmp.Or(f.Cwd, event.Cwd), cmp.Or(f.Profile, event.Profile)
	if len(f.Feature) > 0 {
		event.Features = f.Feature
	}
	for name, text := range f.Dial {
		if event.Dials == nil {
			event.Dials = map[string]any{}
		}
		event.Dials[name] = dialValue(text)
	}
}

// readInput decodes --input, or else standard input.
func (f *callFlags) readInput(into any) error {
	name, text := "--input", []byte(f.Input)
	if f.Input == "" {
		if term.IsTerminal(int(os.Stdin.Fd())) {
			return usageError("give a command, --input, or JSON on standard input")
		}
		var err error
		name = "standard input"
		if text, err = io.ReadAll(transform.NewReader(os.Stdin, unicode.BOMOverride(transform.Nop))); err != nil {
			return err
		}
	}
	err := json.Unmarshal(text, into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("%s cannot be this %s", cmp.Or(wrong.Field, "it"), wrong.Value)
	}
	if err != nil {
		return fmt.Errorf("%s is not the JSON expected: %w", name, err)
	}
	return nil
}

// dialValue reads a number or a boolean as such, and anything else as a word.
func dialValue(text string) (value any) {
	if json.Unmarshal([]byte(text), &value) != nil {
		return text
	}
	return value
}
