package hook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"
)

// A refusal comes from a working daemon that will not take one event.
type refusal string

func (r refusal) Error() string { return string(r) }

// post sends body to the daemon. It speaks HTTP/1.0, where a reply is all that comes before the
// connection closes.
func (r *Relay) post(path string, body, reply any) error {
	address, err := os.ReadFile(r.state + "/address")
	if err != nil {
		return err
	}
	token, err := os.ReadFile(r.state + "/token")
	if err != nil {
		return err
	}
	payload, err := json.Marshal(body)
	if err != nil {
		return refusal(err.Error())
	}
	host := string(bytes.TrimSpace(address))
	deadline := time.Now().Add(min(milliseconds(r.settings.TimeoutMS), time.Until(r.deadline)))
	connection, err := dial(host, deadline)
	if err != nil {
		return err
	}
	defer func() { _ = connection.Close() }()
	const request = "POST %s HTTP/1.0\r\nHost: %s\r\nAuthorization: Bearer %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s"
	// A daemon may refuse a request before it has read it all, so a failed write can still have a reply.
	_, unsent := fmt.Fprintf(connection, request, path, host, bytes.TrimSpace(token), len(payload), payload)
	response, unread := io.ReadAll(connection)
	head, content, whole := bytes.Cut(response, []byte("\r\n\r\n"))
	if !whole {
		return cmp.Or(unsent, unread, errors.New("the connection closed without a reply"))
	}
	return decodeResponse(head, content, reply)
}

func decodeResponse(head, content []byte, reply any) error {
	statusLine, _, _ := bytes.Cut(head, []byte("\r\n"))
	_, status, _ := bytes.Cut(statusLine, []byte(" "))
	code, _, _ := bytes.Cut(status, []byte(" "))
	if string(code) == "200" {
		return json.Unmarshal(content, reply)
	}
	// Only the daemon explains itself this way. Anything else has taken its port.
	var explained struct{ Error string }
	if json.Unmarshal(content, &explained) == nil && explained.Error != "" {
		switch string(code) {
		case "400", "404", "413":
			return refusal(explained.Error)
		}
	}
	return fmt.Errorf("it answered %q", status)
}
