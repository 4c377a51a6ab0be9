package daemon

import (
	"cmp"
	"embed"
	"fmt"
	"net/http"
	"time"
)

//go:embed dashboard/*.html dashboard/*.css dashboard/*.js dashboard/*.svg
var dashboardFiles embed.FS

// The page shows an agent's text. With trusted types required and none allowed, no script can turn text into markup.
const dashboardPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

func serveDashboard(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", dashboardPolicy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", "no-store")
	// The address holds the token. Under no-referrer some browsers send "Origin: null", which the guard refuses.
	header.Set("Referrer-Policy", "same-origin")
	http.ServeFileFS(w, r, dashboardFiles, "dashboard/"+cmp.Or(r.PathValue("file"), "index.html"))
}

// lockedPage stands alone, since without the token it could load nothing.
const lockedPage = `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark"><title>bdsl</title>
<body style="max-width: 32em; margin: 20vh auto; padding: 0 20px; font: 15px/1.5 system-ui, sans-serif"><main>
<h1 style="font-size: 20px">This link does not open the dashboard</h1>
<p>Its token is missing, or has changed. Open the link that <code>bdsl serve</code> prints, or end this address with
<code>/t/TOKEN/</code>, where TOKEN is in the state folder's <code>token</code> file.</p></main></html>`

func serveLocked(w http.ResponseWriter) {
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'")
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(http.StatusUnauthorized)
	_, _ = fmt.Fprint(w, lockedPage) // the client has gone
}

const changeInterval = 150 * time.Millisecond

// streamChanges sends server-sent events that only name what has changed: log, evidence or policy.
// The page then asks for it, so a busy daemon cannot flood the page, and a lost connection loses nothing.
func (d *Daemon) streamChanges(w http.ResponseWriter, r *http.Request) {
	records, reloads := d.records.Subscribe(r.Context()), d.reloads.Subscribe(r.Context())
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-store")
	_, _ = fmt.Fprint(w, "retry: 1000\n\n") // a failed write fails the flush too
	stream, ticker := http.NewResponseController(w), time.NewTicker(changeInterval)
	defer ticker.Stop()
	changed := map[string]bool{}
	for err := stream.Flush(); err == nil; {
		select {
		case record, open := <-records:
			if !open {
				return
			}
			changed["log"], changed["evidence"] = true, changed["evidence"] || len(record.Evidence) > 0
		case _, open := <-reloads:
			if !open {
				return
			}
			changed["policy"] = true
		case <-ticker.C:
			for what, yes := range changed {
				if yes {
					_, _ = fmt.Fprintf(w, "data: %s\n\n", what)
				}
			}
			clear(changed)
			err = stream.Flush()
		}
	}
}
