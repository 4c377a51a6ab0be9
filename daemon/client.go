package daemon

import (
	"net/http"
	"net/netip"
	"sync"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/internal/wire/caller"
)

var thisClient = sync.OnceValue(func() *wire.Client { return new(caller.ThisClient()) })

// clientOf returns what is known of a request's sender, or nil if that is on another machine.
// Only a hook tells of its own environment; any other sender is taken to have the daemon's.
func clientOf(r *http.Request) *wire.Client {
	if peer, err := netip.ParseAddrPort(r.RemoteAddr); err == nil && !peer.Addr().IsLoopback() {
		return nil
	}
	return thisClient()
}
