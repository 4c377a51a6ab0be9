// Package reach finds the daemon of a state folder. The hook uses it, so it imports only the basics.
package reach

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
)

// Files in the state folder.
const (
	SocketFile  = "socket"
	AddressFile = "address"
	TokenFile   = "token"
	LockFile    = "lock"
)

// ErrNoDaemon means that nothing serves the state folder.
var ErrNoDaemon = errors.New("no daemon is running")

// Dial connects to the daemon by its socket, which nobody else can have made. Only a file system that has
// no sockets leaves the port, and that is used only while the folder is held: a dead daemon's port is anybody's.
func Dial[Connection any](state string, dial func(network, address string) (Connection, error)) (connection Connection, err error) {
	connection, err = AtSocket(state, func(path string) (Connection, error) { return dial("unix", path) })
	if errors.Is(err, fs.ErrNotExist) {
		if address, missing := Read(state, AddressFile); missing == nil && Held(state) {
			connection, err = dial("tcp", address)
		}
	}
	if err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
		err = fmt.Errorf("%w (%w)", ErrNoDaemon, err)
	}
	return connection, err
}

// Read returns what one of the daemon's small files says.
func Read(state, file string) (string, error) {
	text, err := os.ReadFile(state + "/" + file)
	return strings.TrimSpace(strings.TrimPrefix(string(text), "\ufeff")), err
}

// Held reports whether some process is the state folder's writer.
func Held(state string) bool {
	unlock, err := Lock(state+"/"+LockFile, false)
	if err == nil {
		unlock()
	}
	return errors.Is(err, ErrLocked)
}

// ErrLocked means that another process has the lock.
var ErrLocked = errors.New("another process has the lock")

// LongestSocketPath is the lowest of the systems' limits.
const LongestSocketPath = 103

// AtSocket gives use a path of the folder's socket that is short enough to bind or connect to. It lasts only as long.
func AtSocket[T any](state string, use func(path string) (T, error)) (result T, err error) {
	if path := state + "/" + SocketFile; len(path) <= LongestSocketPath {
		return use(path)
	}
	private, err := os.MkdirTemp("", "bdsl")
	if err != nil {
		return result, err
	}
	defer os.RemoveAll(private)
	if err := os.Symlink(Absolute(state), private+"/s"); err != nil {
		return result, fmt.Errorf("%w: %w", fs.ErrNotExist, err)
	}
	return use(private + "/s/" + SocketFile)
}
