// Package guard decides which HTTP requests reach the daemon.
//
// The token keeps out other users of the machine. The checks of Host and Origin keep out web
// pages, which can send requests to loopback and can point a name of their own at it.
package guard

import (
	"crypto/subtle"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// A Refusal says why a request was turned away. It repeats nothing of the request, so it is safe to log.
type Refusal struct {
	Status int
	Reason string // with the fix
}

var (
	foreignHost   = Refusal{http.StatusForbidden, "the Host header is not a name of this daemon; if it should be, serve with --allow-host NAME"}
	foreignOrigin = Refusal{http.StatusForbidden, "the request came from a web page that this daemon did not serve; open the dashboard by the link that bdsl serve prints"}
	noToken       = Refusal{http.StatusUnauthorized, `no token was given; send "Authorization: Bearer TOKEN", or end the client's base URL (a plugin's daemonUrl) with /t/TOKEN, ` +
		`where TOKEN is in the state folder's token file; or, on loopback, serve with --no-auth`}
	wrongToken = Refusal{http.StatusUnauthorized, "the token is wrong; use the one in the state folder's token file, in the header or in the base URL's /t/TOKEN"}
)

// A Guard is an HTTP handler in front of Next.
type Guard struct {
	Token  string
	NoAuth bool     // admit requests without the token
	Hosts  []string // names of the daemon, besides loopback's and the address that a request arrived at
	Public string   // the one path that needs no token
	Next   http.Handler
	Refuse func(http.ResponseWriter, *http.Request, Refusal)
}

func (g *Guard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	token, prefix := credentials(r)
	path := strings.TrimPrefix(r.URL.Path, prefix)
	needsToken := !g.NoAuth && path != g.Public
	switch {
	case !g.ownHost(r):
		g.Refuse(w, r, foreignHost)
	case !sameOrigin(r):
		g.Refuse(w, r, foreignOrigin)
	case needsToken && token == "":
		g.Refuse(w, r, noToken)
	case needsToken && subtle.ConstantTimeCompare([]byte(token), []byte(g.Token)) != 1:
		g.Refuse(w, r, wrongToken)
	case prefix == "":
		g.Next.ServeHTTP(w, r)
	case path == "": // a page's relative links need the slash
		http.Redirect(w, r, "/t/"+url.PathEscape(token)+"/", http.StatusTemporaryRedirect)
	default:
		http.StripPrefix(prefix, g.Next).ServeHTTP(w, r)
	}
}

func credentials(r *http.Request) (token, prefix string) {
	if rest, ok := strings.CutPrefix(r.URL.Path, "/t/"); ok {
		token, _, _ = strings.Cut(rest, "/")
		return token, "/t/" + token
	}
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token), ""
	}
	return "", ""
}

// ownHost ignores the port, which a tunnel or a container may have changed.
func (g *Guard) ownHost(r *http.Request) bool {
	host := (&url.URL{Host: r.Host}).Hostname()
	if IsLoopback(host) || slices.ContainsFunc(g.Hosts, func(own string) bool { return strings.EqualFold(own, host) }) {
		return true
	}
	local, ok := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	return ok && local.IP.Equal(net.ParseIP(host))
}

// sameOrigin compares ports too: another server on this machine is foreign.
func sameOrigin(r *http.Request) bool {
	for _, origin := range r.Header["Origin"] {
		if !strings.EqualFold(origin, "http://"+r.Host) && !strings.EqualFold(origin, "https://"+r.Host) {
			return false
		}
	}
	return true
}

// IsLoopback reports whether host can only mean this machine. It looks up no name.
func IsLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return err == nil && address.IsLoopback() || strings.EqualFold(host, "localhost")
}
