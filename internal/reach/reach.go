// Package reach finds the daemon of a state folder. The hook's pipe uses it, so it does without fmt and strings.
package reach

import (
	"errors"
	"io/fs"
	"os"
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

// because is an error with its cause.
type because [2]error

func (b because) Error() string   { return b[0].Error() + " (" + b[1].Error() + ")" }
func (b because) Unwrap() []error { return b[:] }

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
		err = because{ErrNoDaemon, err}
	}
	return connection, err
}

// Read returns what one of the daemon's small files says, less what an editor may put around it.
func Read(state, file string) (string, error) {
	text, err := os.ReadFile(state + "/" + file)
	if mark := "\ufeff"; len(text) >= len(mark) && string(text[:len(mark)]) == mark {
		text = text[len(mark):]
	}
	for len(text) > 0 && text[0] <= ' ' {
		text = text[1:]
	}
	for len(text) > 0 && text[len(text)-1] <= ' ' {
		text = text[:len(text)-1]
	}
	return string(text), err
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
		return result, because{fs.ErrNotExist, err}
	}
	return use(private + "/s/" + SocketFile)
}
