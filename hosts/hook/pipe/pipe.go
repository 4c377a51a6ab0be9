// Package pipe is the start of `bdsl hook`, and all of it when a daemon answers promptly: it passes the host's bytes
// on, and prints what comes back. Whatever else may happen, package hook carries on from here, by the user's settings.
//
// An agent waits for this process twice a call, and initialising the libraries that the other commands need takes
// several times as long as the hook does. Go initialises a package as soon as its imports are ready, in order of
// import path, so this one runs straight after os, as long as it does without fmt, strings, bytes and the like.
// A test holds it to that. Nothing but speed depends on the order.
package pipe

import (
	"io"
	"os"
	"time"
)

// glance is how long the pipe waits before it is worth reading the settings, which say how long to wait.
const glance = 50 * time.Millisecond

const largeInput = 1 << 20 // bytes

// Begun is the request that the command line and standard input make, if the pipe has not answered it.
var Begun *Request

func init() { //nolint:gochecknoinits // see above
	options, ok := parse(os.Args[1:])
	if !ok {
		return
	}
	Begun = NewRequest(options, ReadInput())
	// The adapter may have used all the time that the settings allow, and a large input needs more than a glance.
	if options.Waited > 0 || len(Begun.Input) > largeInput {
		return
	}
	exchange, err := Begun.Post(time.Now().Add(glance))
	if err != nil {
		return
	}
	if reply, err := exchange.Await(Begun.Expires); err == nil && reply.Code() == "200" {
		_, _ = os.Stdout.Write(reply.Content) // the host has gone
		os.Exit(0)
	}
	Begun.Pending = exchange
}

// ReadInput returns the host's bytes. What is cut short does not decode, and is answered as such.
func ReadInput() []byte {
	input, _ := io.ReadAll(os.Stdin)
	return input
}
