package guard

import (
	"cmp"
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWhoGetsIn(t *testing.T) {
	const good = "Bearer SECRET"
	for _, test := range []struct {
		path, host, origin, auth string
		noAuth                   bool
		want                     int
		reached                  string
	}{
		{path: "/v1/status", auth: good, want: 200, reached: "/v1/status"},
		{path: "/v1/status", auth: "bearer  SECRET", want: 200, reached: "/v1/status"},
		{path: "/t/SECRET/v1/status", want: 200, reached: "/v1/status"},
		{path: "/t/SECRET/", want: 200, reached: "/"},
		{path: "/t/SECRET", want: 307},
		{path: "/ready", want: 200, reached: "/ready"},
		{path: "/sensor", noAuth: true, want: 200, reached: "/sensor"},
		{path: "/t/stale/sensor", noAuth: true, want: 200, reached: "/sensor"},

		{path: "/v1/status", want: 401},
		{path: "/v1/status", auth: "Bearer ", want: 401},
		{path: "/v1/status", auth: "Bearer SECRE", want: 401},
		{path: "/v1/status", auth: "Basic SECRET", want: 401},
		{path: "/v1/status?token=SECRET", want: 401},
		{path: "/t//v1/status", want: 401},
		{path: "/t/SECRETS/v1/status", want: 401},
		{path: "/ready/../v1/status", want: 401},

		{host: "localhost:9", auth: good, want: 200, reached: "/"},
		{host: "[::1]:8787", auth: good, want: 200, reached: "/"},
		{host: "Gate.Example:443", auth: good, want: 200, reached: "/"},
		{host: "192.0.2.1:8787", auth: good, want: 200, reached: "/"},
		{host: "192.0.2.2:8787", auth: good, want: 403},
		{host: "127.0.0.1.site.example:8787", auth: good, want: 403},
		{host: "localhost.site.example", noAuth: true, want: 403},
		{host: "site.example", path: "/ready", want: 403},

		{origin: "http://127.0.0.1:8787", auth: good, want: 200, reached: "/"},
		{origin: "http://127.0.0.1:3000", auth: good, want: 403},
		{origin: "null", auth: good, want: 403},
		{origin: "https://site.example", noAuth: true, want: 403},
		{origin: "https://site.example", want: 403},
	} {
		var reached string
		g := &Guard{
			Token: "SECRET", NoAuth: test.noAuth, Hosts: []string{"gate.example"}, Public: "/ready",
			Next: http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { reached = r.URL.Path }),
			Refuse: func(w http.ResponseWriter, _ *http.Request, refusal Refusal) {
				w.WriteHeader(refusal.Status)
				_, _ = io.WriteString(w, refusal.Reason)
			},
		}
		arrivedAt := context.WithValue(t.Context(), http.LocalAddrContextKey, &net.TCPAddr{IP: net.ParseIP("192.0.2.1")})
		r := httptest.NewRequestWithContext(arrivedAt, http.MethodGet, cmp.Or(test.path, "/"), nil)
		r.Host = cmp.Or(test.host, "127.0.0.1:8787")
		r.Header.Set("Authorization", test.auth)
		if test.origin != "" {
			r.Header.Set("Origin", test.origin)
		}
		w := httptest.NewRecorder()
		g.ServeHTTP(w, r)
		assert.Equal(t, test.want, w.Code, "%+v", test)
		assert.Equal(t, test.reached, reached, "%+v", test)
	}
}
