package daemon

import (
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/bdsl-lang/bdsl/inspect/ruling"
	"github.com/bdsl-lang/bdsl/internal/wire/wirejson"
	"github.com/bdsl-lang/bdsl/runtime/engine"
	"github.com/bdsl-lang/bdsl/store"
)

// A requestError is a fault of the request, with the status to send.
type requestError struct {
	status  int
	message string
}

func (e *requestError) Error() string { return e.message }

func badRequest(message string) error { return &requestError{http.StatusBadRequest, message} }

// jsonRoute makes a handler that sends what answer returns, or its error.
func jsonRoute(answer func(*http.Request) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if value, err := answer(r); err != nil {
			writeError(w, statusOf(err), err.Error())
		} else {
			writeJSON(w, http.StatusOK, value)
		}
	}
}

func statusOf(err error) int {
	if failure, ok := errors.AsType[*requestError](err); ok {
		return failure.status
	}
	switch {
	case errors.As(err, new(ruling.Refusal)):
		return http.StatusUnprocessableEntity
	case errors.Is(err, engine.ErrInvalid), errors.Is(err, store.ErrBadEvidence):
		return http.StatusBadRequest
	case errors.Is(err, engine.ErrUnknownID), errors.Is(err, store.ErrNoRecord):
		return http.StatusNotFound
	case errors.Is(err, engine.ErrNotKept):
		return http.StatusServiceUnavailable
	}
	return http.StatusInternalServerError
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	text, err := wirejson.Marshal(value)
	if err != nil {
		writeError(w, http.StatusInternalServerError, "the reply cannot be written as JSON: "+err.Error())
		return
	}
	header := w.Header()
	header["Content-Type"], header["Content-Length"] = []string{"application/json"}, []string{strconv.Itoa(len(text) + 1)}
	w.WriteHeader(status)
	_, _ = w.Write(append(text, '\n')) // the client has gone
}

func writeError(w http.ResponseWriter, status int, message string) {
	writeJSON(w, status, map[string]string{"error": message})
}

// withJSONErrors gives the mux's own 404 and 405 the shape of every other error.
func withJSONErrors(mux *http.ServeMux) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, pattern := mux.Handler(r); pattern == "" {
			w = unrouted{w}
		}
		mux.ServeHTTP(w, r)
	})
}

type unrouted struct{ http.ResponseWriter }

func (u unrouted) Write(text []byte) (int, error) { return len(text), nil }

func (u unrouted) WriteHeader(status int) {
	message := strings.ToLower(http.StatusText(status))
	if allowed := u.Header().Get("Allow"); allowed != "" {
		message += "; use " + allowed
	}
	writeError(u.ResponseWriter, status, message)
}
