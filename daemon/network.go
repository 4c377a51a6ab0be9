package daemon

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/bdsl-lang/bdsl/daemon/internal/guard"
	"github.com/bdsl-lang/bdsl/internal/atomicfile"
	"github.com/bdsl-lang/bdsl/internal/reach"
)

// Network says who can reach the daemon.
type Network struct {
	Listen          string
	NoAuth          bool
	TLSCert, TLSKey string // files
	Plaintext       bool   // allows no TLS off loopback
	Hosts           []string
}

// A SettingError is a choice of options that the daemon refuses.
type SettingError string

func (e SettingError) Error() string { return string(e) }

func (n Network) check() error {
	host, _, err := net.SplitHostPort(n.Listen)
	switch {
	case err != nil:
		return SettingError(fmt.Sprintf("--listen takes HOST:PORT, such as 127.0.0.1:8787, not %q", n.Listen))
	case (n.TLSCert == "") != (n.TLSKey == ""):
		return SettingError("--tls-cert and --tls-key go together")
	case guard.IsLoopback(host):
	case n.NoAuth:
		return SettingError(fmt.Sprintf("--no-auth is only for loopback, and %s is not; give clients the /t/TOKEN prefix instead", n.Listen))
	case n.TLSCert == "" && !n.Plaintext:
		return SettingError(fmt.Sprintf("%s is not loopback, and events hold commands and results: give --tls-cert and --tls-key, or --plaintext on a network that you trust", n.Listen))
	}
	return nil
}

// listeners are the one that was asked for and, if that has TLS, a plain one on loopback.
type listeners []net.Listener

func (n Network) listen() (listeners, error) {
	var config tls.Config
	if n.TLSCert != "" {
		certificate, err := tls.LoadX509KeyPair(n.TLSCert, n.TLSKey)
		if err != nil {
			return nil, fmt.Errorf("loading the TLS certificate: %w", err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	network := "tcp"
	if address, err := netip.ParseAddrPort(n.Listen); err == nil && address.Addr().Is4() {
		network = "tcp4" // or 0.0.0.0 would take in IPv6 too
	}
	asked, err := net.Listen(network, n.Listen)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen (port 0 picks a free one)", err)
	}
	if n.TLSCert == "" {
		return listeners{asked}, nil
	}
	local, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return nil, errors.Join(err, asked.Close())
	}
	return listeners{tls.NewListener(asked, &config), local}, nil
}

func (ls listeners) localAddress() string { return ls[len(ls)-1].Addr().String() }

func (ls listeners) close() error {
	for _, listener := range ls {
		_ = listener.Close() // the server has, if it ran
	}
	return nil
}

// listenAtSocket comes last in a start, since hooks take the socket to mean that the daemon is ready.
func (d *Daemon) listenAtSocket() {
	socket, err := reach.AtSocket(d.options.StateDir, func(path string) (*net.UnixListener, error) {
		return net.ListenUnix("unix", &net.UnixAddr{Name: path})
	})
	if err != nil {
		d.log.Warn("cannot make a socket in the state folder, so hooks and commands will use the port", "error", err)
		return
	}
	// It stays through the drain, or clients would turn to the port just as that is freed.
	socket.SetUnlinkOnClose(false)
	path := filepath.Join(d.options.StateDir, reach.SocketFile)
	_ = os.Chmod(path, 0o600) // the folder is private, and the token is still asked for
	d.socket = listeners{socket}
	d.cleanups = append(d.cleanups, func() error {
		d.removeOwn(path) // or the next writer does
		return d.socket.close()
	})
}

// Address returns the address that was asked for, as bound.
func (d *Daemon) Address() string { return d.listeners[0].Addr().String() }

// Link returns the dashboard's URL on this machine. It holds the token.
func (d *Daemon) Link() string {
	address := d.listeners.localAddress()
	if host, port, _ := net.SplitHostPort(address); net.ParseIP(host).IsUnspecified() {
		address = net.JoinHostPort("localhost", port)
	}
	return "http://" + address + "/t/" + url.PathEscape(d.token) + "/"
}

func (d *Daemon) addressFile() string { return filepath.Join(d.options.StateDir, reach.AddressFile) }

// writeAddress tells hooks and commands where the daemon is. The token's file is there before it.
func (d *Daemon) writeAddress() error {
	err := atomicfile.Write(d.addressFile(), []byte(d.listeners.localAddress()), 0o600)
	d.findable = err == nil
	return err
}

// keepAddress writes the address file if that could not be done at the start, and removes it at the end.
func (d *Daemon) keepAddress(ctx context.Context) {
	// Left behind, it would send the token to whoever takes the port next.
	defer d.removeOwn(d.addressFile())
	for ctx.Err() == nil && !d.findable && d.writeAddress() != nil {
		pause(ctx, 5*time.Second)
	}
	<-ctx.Done()
}
