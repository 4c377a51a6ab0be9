package pipe

import (
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/bdsl-lang/bdsl/internal/reach"
)

// A Connection is one to the daemon.
type Connection interface {
	io.ReadWriteCloser
	SetDeadline(time.Time) error
}

// Connect reaches the daemon of the state folder.
func (r *Request) Connect(deadline time.Time) (Connection, error) {
	return reach.Dial(r.State, func(network, address string) (Connection, error) { return dial(network, address, deadline) })
}

// An Exchange is a request under way. It speaks HTTP/1.0, where a reply comes in one piece.
type Exchange struct {
	connection       Connection
	unsent, received []byte
}

const usualHead = 1 << 10 // bytes

// Begin connects, and leaves the rest to [Exchange.Await].
func (r *Request) Begin(route string, body []byte, deadline time.Time) (*Exchange, error) {
	connection, err := r.Connect(deadline)
	if err != nil {
		return nil, err
	}
	token, err := reach.Read(r.State, reach.TokenFile)
	if err != nil {
		_ = connection.Close()
		return nil, err
	}
	request := append(make([]byte, 0, usualHead+len(body)),
		route+" HTTP/1.0\r\nHost: localhost\r\nAuthorization: Bearer "+token+"\r\nContent-Length: "+strconv.Itoa(len(body))+"\r\n"...)
	return &Exchange{connection: connection, unsent: append(append(r.AppendHeaders(request), "\r\n"...), body...)}, nil
}

// Close ends the exchange.
func (e *Exchange) Close() { _ = e.connection.Close() }

// Await returns the reply. If the deadline comes first, it can be called again with a later one.
func (e *Exchange) Await(deadline time.Time) (Reply, error) {
	err := e.connection.SetDeadline(deadline)
	if err == nil && len(e.unsent) > 0 {
		// A daemon may refuse a request before it has read it all, so a failed write can still have a reply.
		sent, _ := e.connection.Write(e.unsent)
		e.unsent = e.unsent[sent:]
	}
	for {
		if reply, whole := replyIn(e.received); whole {
			return reply, nil
		} else if err != nil {
			return Reply{}, err
		}
		var size int
		e.received = slices.Grow(e.received, usualHead)
		size, err = e.connection.Read(e.received[len(e.received):cap(e.received)])
		e.received = e.received[:len(e.received)+size]
	}
}

// A Reply is what the daemon said.
type Reply struct {
	Status  string // such as "200 OK"
	Content []byte
}

// Code returns the status's number.
func (r Reply) Code() string { return r.Status[:min(len("200"), len(r.Status))] }

func replyIn(response []byte) (reply Reply, whole bool) {
	head, content := cut(response, "\r\n\r\n")
	statusLine, _ := cut(head, "\r\n")
	_, status := cut(statusLine, " ")
	return Reply{string(status), content}, len(content) > 0 && content[len(content)-1] == '\n' // every reply is one line
}

// cut stands in for that of package bytes.
func cut(text []byte, separator string) (before, after []byte) {
	for i := range len(text) - len(separator) + 1 {
		if string(text[i:i+len(separator)]) == separator {
			return text[:i], text[i+len(separator):]
		}
	}
	return text, nil
}
