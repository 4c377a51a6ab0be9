package daemon

import (
	"io"
	"net/http"

	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/bdsl-lang/bdsl/daemon/legacy"
	"github.com/bdsl-lang/bdsl/inspect/explain"
)

// routes are behind the guard, which removes any /t/TOKEN. A stream must end with its request's context, or it holds up the drain.
func (d *Daemon) routes(reference *legacy.Server) map[string]http.HandlerFunc {
	return map[string]http.HandlerFunc{
		// For agents and their adapters.
		"POST /v1/events":           jsonRoute(d.postEvent),
		"POST /v1/hooks/{format}":   jsonRoute(d.postHook),
		"POST /v1/decisions/{name}": jsonRoute(d.postDecision),

		// For whoever runs the daemon.
		"GET /ready":       func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") },
		"GET /metrics":     promhttp.HandlerFor(d.metrics.registry, promhttp.HandlerOpts{}).ServeHTTP,
		"GET /v1/status":   jsonRoute(func(*http.Request) (any, error) { return d.Status(), nil }),
		"POST /v1/stop":    jsonRoute(d.postStop),
		"POST /v1/restart": jsonRoute(d.postRestart),

		// For the dashboard and the commands to read.
		"GET /{$}":              serveDashboard,
		"GET /dashboard/{file}": serveDashboard,
		"GET /v1/changes":       d.streamChanges,
		"GET /v1/log":           jsonRoute(d.getLog),
		"GET /v1/sessions":      jsonRoute(d.getSessions),
		"GET /v1/report":        jsonRoute(d.getReport),
		"GET /v1/explain/{seq}": jsonRoute(d.getExplanation),
		"POST /v1/explain":      jsonRoute(d.postExplanation),
		"GET /v1/beliefs":       jsonRoute(func(*http.Request) (any, error) { return d.engine.Rehearse().Survey(), nil }),
		"GET /v1/dials":         jsonRoute(func(*http.Request) (any, error) { return explain.DialsOf(d.engine.Policy()), nil }),

		// For them to change things.
		"POST /v1/feedback/{seq}": jsonRoute(d.postFeedback),
		"POST /v1/evidence":       jsonRoute(d.postEvidence),
		"POST /v1/forget":         jsonRoute(d.postForget),
		"POST /v1/rulings/{seq}":  jsonRoute(d.postRuling),
		"POST /v1/dials":          jsonRoute(d.postDials),
		"POST /v1/undo/{edit}":    jsonRoute(d.postUndo),
		"POST /v1/restore/{set}":  jsonRoute(d.postRestore),

		// For credence-pi's clients.
		"POST /sensor": func(w http.ResponseWriter, r *http.Request) {
			status, acknowledgement := d.sense(reference, r)
			writeJSON(w, status, acknowledgement)
		},
		"GET /signals": reference.Signals,
		"GET /report":  jsonRoute(func(*http.Request) (any, error) { return reference.Report(), nil }),
	}
}
