package relay

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/bdsl-lang/bdsl/internal/dirs"
	"github.com/bdsl-lang/bdsl/internal/wire"
)

// decideLocally runs the engine in a child, so that its crash or stall cannot become the hook's.
func (r *Relay) decideLocally(event *wire.Event) (reply Reply, err error) {
	input, err := json.Marshal(event)
	if err != nil {
		return reply, err
	}
	inReader, inWriter, err1 := os.Pipe()
	outReader, outWriter, err2 := os.Pipe()
	errReader, errWriter, err3 := os.Pipe()
	if err := errors.Join(err1, err2, err3); err != nil {
		return reply, err
	}
	childEnds := []*os.File{inReader, outWriter, errWriter}
	child, err := r.spawn(&os.ProcAttr{Files: childEnds}, "decide", "--json", "--local")
	for _, end := range childEnds {
		_ = end.Close()
	}
	if err != nil {
		return reply, err
	}
	go func() {
		_, _ = inWriter.Write(input)
		_ = inWriter.Close()
	}()
	output, complaints := drain(outReader), drain(errReader)
	limit := time.AfterFunc(time.Until(r.deadline), func() { _ = child.Kill() })
	exit, err := child.Wait()
	switch inTime := limit.Stop(); {
	case err != nil:
		return reply, err
	case exit.Success():
		err = json.Unmarshal(<-output, &reply)
		return reply, err
	case !inTime:
		return reply, errors.New("it took too long")
	}
	complaint, _, _ := bytes.Cut(<-complaints, []byte("\n"))
	if exit.ExitCode() == 1 { // the event is at fault, since a broken policy or store is done without
		return reply, refusal(bytes.TrimPrefix(complaint, []byte("bdsl: ")))
	}
	return reply, fmt.Errorf("%v: %s", exit, complaint)
}

func drain(pipe *os.File) <-chan []byte {
	all := make(chan []byte, 1)
	go func() {
		text, _ := io.ReadAll(pipe)
		_ = pipe.Close()
		all <- text
	}()
	return all
}

// spawn runs a command of this binary on the relay's folders.
func (r *Relay) spawn(attributes *os.ProcAttr, args ...string) (*os.Process, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	policy := absolute(cmp.Or(r.policy, r.lastServed().Policy, dirs.Policy()))
	argv := append([]string{"bdsl"}, args...)
	return os.StartProcess(self, append(argv, "--policy", policy, "--state", r.state), attributes)
}
