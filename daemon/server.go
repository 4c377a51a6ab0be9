package daemon

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/bdsl-lang/bdsl/daemon/internal/guard"
	"github.com/bdsl-lang/bdsl/daemon/legacy"
)

const (
	readTimeout  = 30 * time.Second
	drainTimeout = 5 * time.Second
)

// newServer has no write timeout, for the sake of streams. They end with their request's context, which ends with ctx.
func (d *Daemon) newServer(ctx context.Context) *http.Server {
	mux, reference := http.NewServeMux(), legacy.New(d.Handle, d.store)
	d.cleanups = append(d.cleanups, reference.Close)
	for pattern, handler := range d.routes(reference) {
		mux.Handle(pattern, handler)
	}
	listenHost, _, _ := net.SplitHostPort(d.options.Listen)
	localHost, _, _ := net.SplitHostPort(d.listeners.localAddress())
	var silent silentConns
	server := &http.Server{
		Handler: &guard.Guard{
			Token: d.token, NoAuth: d.options.NoAuth, Public: "/ready",
			Hosts: append([]string{listenHost, localHost}, d.options.Hosts...),
			Next:  withJSONErrors(mux), Refuse: d.refuse,
		},
		ConnState:      silent.note,
		BaseContext:    func(net.Listener) context.Context { return ctx },
		ReadTimeout:    readTimeout,
		IdleTimeout:    2 * time.Minute,
		MaxHeaderBytes: 64 << 10,
		ErrorLog:       slog.NewLogLogger(d.log.Handler(), slog.LevelWarn),
	}
	server.RegisterOnShutdown(silent.close)
	return server
}

// silentConns have sent no request yet. Browsers keep such spares, and a drain would wait for them.
type silentConns struct{ conns sync.Map }

func (s *silentConns) note(conn net.Conn, state http.ConnState) {
	if state == http.StateNew {
		s.conns.Store(conn, true)
	} else {
		s.conns.Delete(conn)
	}
}

func (s *silentConns) close() {
	for conn := range s.conns.Range {
		_ = conn.(net.Conn).Close()
	}
}

// refuse logs each kind of refusal once: a client that is set up wrongly is refused at every call.
func (d *Daemon) refuse(w http.ResponseWriter, r *http.Request, refusal guard.Refusal) {
	d.metrics.refused(refusal.Status)
	if _, logged := d.refusals.LoadOrStore(refusal, true); !logged {
		d.log.Warn("refused a request; the like will not be logged again", "status", refusal.Status, "reason", refusal.Reason)
	}
	if refusal.Status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
		if strings.Contains(r.Header.Get("Accept"), "text/html") {
			serveLocked(w)
			return
		}
	}
	writeError(w, refusal.Status, refusal.Reason)
}

func (d *Daemon) drain(server *http.Server) {
	ctx, cancel := context.WithTimeout(context.Background(), drainTimeout)
	defer cancel()
	if server.Shutdown(ctx) != nil {
		d.log.Warn("closing connections that did not finish", "after", drainTimeout)
		_ = server.Close()
	}
}
