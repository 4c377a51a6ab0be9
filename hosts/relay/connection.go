package relay

import (
	"path/filepath"
	"runtime"

	"github.com/bdsl-lang/bdsl/internal/reach"
)

// A Connection tells an adapter that stays running how to send its next event as the hook would have.
type Connection struct {
	Socket    string            `json:"socket"`
	Path      string            `json:"path"`
	Headers   map[string]string `json:"headers"`
	TokenFile string            `json:"token_file"`
	TimeoutMS int               `json:"timeout_ms"`
}

// Connection returns nil where JavaScript cannot reach the socket. The port is no substitute: a dead daemon's is anybody's.
func (r *Relay) Connection() *Connection {
	state := reach.Absolute(r.state)
	socket := filepath.Join(state, reach.SocketFile)
	if r.Remote || runtime.GOOS == "windows" || len(socket) > reach.LongestSocketPath {
		return nil
	}
	return &Connection{
		Socket: socket, Path: "/v1/hooks/" + r.Format, Headers: r.Headers(),
		TokenFile: filepath.Join(state, reach.TokenFile), TimeoutMS: r.settings.TimeoutMS,
	}
}
