package legacy

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/bdsl-lang/bdsl/daemon/internal/hub"
)

const (
	heldSignals = 100 // kept while nobody listens
	heartbeat   = 5 * time.Second
)

// signals go to every open stream: OpenClaw opens one for each copy of a plugin, and only one copy is waiting.
type signals struct {
	mu              sync.Mutex
	frames          hub.Hub[[]byte]
	held            [][]byte
	sent, listeners int
}

func (s *signals) send(inResponseTo, effector string, parameters object) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sent++
	signal, _ := json.Marshal(object{
		"signal_type": "effector", "signal_id": fmt.Sprint("sig_", s.sent),
		"in_response_to": inResponseTo, "effector": effector, "parameters": parameters,
	})
	frame := fmt.Appendf(nil, "data: %s\n\n", signal)
	if s.listeners == 0 {
		s.held = append(s.held[max(0, len(s.held)+1-heldSignals):], frame)
	}
	s.frames.Publish(frame)
}

func (s *signals) listen(ctx context.Context) <-chan []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	frames := s.frames.Subscribe(ctx)
	for _, frame := range s.held {
		s.frames.Publish(frame)
	}
	s.held = nil
	s.listeners++
	context.AfterFunc(ctx, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.listeners--
	})
	return frames
}

// Signals serves GET /signals until the request's context ends.
func (s *Server) Signals(w http.ResponseWriter, r *http.Request) {
	stream := s.signals.listen(r.Context())
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-cache")
	control, pulse := http.NewResponseController(w), time.NewTicker(heartbeat)
	defer pulse.Stop()
	_ = control.SetReadDeadline(time.Time{})
	comment := []byte(": heartbeat\n\n")
	for frame, open := comment, true; open; {
		_ = control.SetWriteDeadline(time.Now().Add(2 * heartbeat))
		if _, err := w.Write(frame); err != nil || control.Flush() != nil {
			return
		}
		select {
		case frame, open = <-stream:
		case <-pulse.C:
			frame = comment
		}
	}
}
