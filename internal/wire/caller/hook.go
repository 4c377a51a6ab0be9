package caller

import (
	"cmp"
	"strconv"
	"time"
)

// A Hook is what a hook's process says of itself, beside the bytes that its host gave it.
type Hook struct {
	Client
	Format  string // of those bytes: a host's name, or "event"
	Event   string // what happened, for a host whose bytes do not say
	Policy  string // the folder that was asked for; if empty, whichever is being served
	Config  string // the folder that holds the settings
	Home    string
	Command string // its command line, which tells one installed hook from another
	Parent  string // the id of the process that ran it
	Dir     string // where the hook runs
	Project string // the project's root, if the host names it
	Copilot string // that host's folder, if it has been moved
	Managed string // the managed folder that its environment names, which it cannot vouch for

	// Program is the hook's own file, if it would take the place of an older daemon.
	Program string

	// Remote is set by a daemon that the hook reached from another machine.
	Remote bool

	// Expires is when the hook stops waiting, and has its event decided elsewhere.
	Expires time.Time
}

const expiresHeader = "Bdsl-Expires"

type header struct {
	name  string
	value *string
}

func (h *Hook) headers() []header {
	return []header{
		{"Bdsl-Host", &h.Host}, {"Bdsl-Policy", &h.Policy}, {"Bdsl-Config", &h.Config},
		{"Bdsl-Home", &h.Home}, {"Bdsl-Dir", &h.Dir}, {"Bdsl-Project", &h.Project}, {"Bdsl-Managed", &h.Managed},
		{"Bdsl-Program", &h.Program}, {"Bdsl-Parent", &h.Parent},
		{"Bdsl-Ci", &h.CI}, {"Bdsl-Kubeconfig", &h.Kubeconfig}, {"Bdsl-Command", &h.Command}, {"Bdsl-Event", &h.Event},
		{"Bdsl-Copilot", &h.Copilot},
	}
}

// AppendHeaders writes all but the format as HTTP headers. Values are quoted, so that any path stays one value.
func (h *Hook) AppendHeaders(text []byte) []byte {
	for _, header := range h.headers() {
		text = append(strconv.AppendQuoteToASCII(append(text, header.name+": "...), *header.value), "\r\n"...)
	}
	return append(strconv.AppendInt(append(text, expiresHeader+": "...), h.Expires.UnixMilli(), 10), "\r\n"...)
}

// Headers returns what [Hook.AppendHeaders] writes, less the time, which each request sets for itself.
func (h *Hook) Headers() map[string]string {
	all := map[string]string{}
	for _, header := range h.headers() {
		all[header.name] = strconv.QuoteToASCII(*header.value)
	}
	return all
}

// ReadHook is the inverse of [Hook.AppendHeaders].
func ReadHook(format string, get func(name string) string) (h Hook, err error) {
	h.Format = format
	for _, header := range h.headers() {
		if *header.value, err = strconv.Unquote(cmp.Or(get(header.name), `""`)); err != nil {
			return h, err
		}
	}
	milliseconds, err := strconv.ParseInt(get(expiresHeader), 10, 64)
	h.Expires = time.UnixMilli(milliseconds)
	return h, err
}
