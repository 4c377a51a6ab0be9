package hook

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/bdsl-lang/bdsl/internal/reach"
)

// timePerByte is added to the timeout, since a daemon that is reading a large result has not stalled.
const timePerByte = time.Microsecond

func (r *Request) connect(deadline time.Time) (io.ReadWriteCloser, error) {
	return reach.Dial(r.State, func(network, address string) (io.ReadWriteCloser, error) { return dial(network, address, deadline) })
}

func (r *Request) post(limit time.Time) ([]byte, error) {
	r.Expires = time.Now().Add(min(r.Settings.Timeout()+time.Duration(len(r.Input))*timePerByte, time.Until(limit)))
	return r.exchange("POST /v1/hooks/"+r.Format, r.Input, r.Expires)
}

// exchange speaks HTTP/1.0, where a reply is all that comes before the connection closes.
func (r *Request) exchange(route string, body []byte, deadline time.Time) ([]byte, error) {
	connection, err := r.connect(deadline)
	if err != nil {
		return nil, err
	}
	defer func() { _ = connection.Close() }()
	token, err := reach.Read(r.State, reach.TokenFile)
	if err != nil {
		return nil, err
	}
	request := fmt.Appendf(nil, "%s HTTP/1.0\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n", route, token, len(body))
	// A daemon may refuse a request before it has read it all, so a failed write can still have a reply.
	_, _ = connection.Write(append(append(r.AppendHeaders(request), "\r\n"...), body...))
	response, err := io.ReadAll(connection)
	head, content, _ := bytes.Cut(response, []byte("\r\n\r\n"))
	switch {
	case bytes.HasSuffix(content, []byte("\n")): // every reply is one line
		return content, refusal(head, content)
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, errStalled
	}
	return nil, fmt.Errorf("%w (it hung up)", reach.ErrNoDaemon)
}

var (
	errStalled = errors.New("it does not answer in time")
	errOlder   = errors.New("it is older than this hook, and needs a restart")
)

// ErrOtherFolder means that the daemon is sound, but does not serve the policy folder that the hook was given.
var ErrOtherFolder = errors.New("the daemon serves another policy folder")

func refusal(head, content []byte) error {
	statusLine, _, _ := bytes.Cut(head, []byte("\r\n"))
	_, status, _ := bytes.Cut(statusLine, []byte(" "))
	code, _, _ := bytes.Cut(status, []byte(" "))
	if string(code) == "200" {
		return nil
	}
	var explained struct{ Error string }
	_ = json.Unmarshal(content, &explained) // the status alone will do
	switch string(code) {
	case "404", "412":
		return errOlder
	case "409":
		return fmt.Errorf("%w: %s", ErrOtherFolder, explained.Error)
	}
	return fmt.Errorf("it answered %s: %s", status, explained.Error)
}
