package hook

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/bdsl-lang/bdsl/hosts/hook/pipe"
	"github.com/bdsl-lang/bdsl/internal/reach"
)

// post waits for the daemon's answer to the input, which it sends unless the pipe has.
func (r *Request) post(limit time.Time) ([]byte, error) {
	reading := time.Duration(len(r.Input)) * time.Microsecond // a daemon that is reading a large result has not stalled
	deadline := time.Now().Add(min(r.Settings.Timeout()+reading, time.Until(limit)))
	if pending := r.Pending; pending != nil {
		r.Pending = nil
		// These refusals answer what the pipe said without the settings, and leave the event undecided.
		if output, err := finish(pending, deadline); !errors.Is(err, errExpired) && !errors.Is(err, errOlder) {
			return output, err
		}
	}
	exchange, err := r.Post(deadline)
	if err != nil {
		return nil, err
	}
	return finish(exchange, deadline)
}

func (r *Request) exchange(route string, deadline time.Time) ([]byte, error) {
	exchange, err := r.Begin(route, nil, deadline)
	if err != nil {
		return nil, err
	}
	return finish(exchange, deadline)
}

func finish(exchange *pipe.Exchange, deadline time.Time) ([]byte, error) {
	defer exchange.Close()
	reply, err := exchange.Await(deadline)
	switch {
	case err == nil:
		return reply.Content, refusal(reply)
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, errStalled
	}
	return nil, fmt.Errorf("%w (it hung up)", reach.ErrNoDaemon)
}

var (
	errStalled = errors.New("it does not answer in time")
	errExpired = errors.New("it came to the event too late")
	errOlder   = errors.New("it is older than this hook, and needs a restart")
)

// ErrOtherFolder means that the daemon is sound, but does not serve the policy folder that the hook was given.
var ErrOtherFolder = errors.New("the daemon serves another policy folder")

func refusal(reply pipe.Reply) error {
	switch reply.Code() {
	case "200":
		return nil
	case "404", "412":
		return errOlder
	case "408":
		return errExpired
	}
	var explained struct{ Error string }
	_ = json.Unmarshal(reply.Content, &explained) // the status alone will do
	if reply.Code() == "409" {
		return fmt.Errorf("%w: %s", ErrOtherFolder, explained.Error)
	}
	return fmt.Errorf("it answered %s: %s", reply.Status, explained.Error)
}
