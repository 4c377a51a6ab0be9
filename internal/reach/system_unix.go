//go:build unix

package reach

import (
	"errors"
	"os"
	"syscall"
)

// Lock takes a file's lock until unlock is called or the process ends. Without wait, it may fail with [ErrLocked].
func Lock(path string, wait bool) (unlock func(), err error) {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDONLY, 0o600)
	if err != nil {
		return nil, err
	}
	how := syscall.LOCK_EX
	if !wait {
		how |= syscall.LOCK_NB
	}
	for err = syscall.EINTR; errors.Is(err, syscall.EINTR); {
		err = syscall.Flock(int(file.Fd()), how)
	}
	unlock = func() { _ = file.Close() }
	if err != nil {
		unlock()
	}
	if errors.Is(err, syscall.EWOULDBLOCK) {
		err = ErrLocked
	}
	return unlock, err
}

// Absolute stands in for path/filepath, which Go initialises late.
func Absolute(path string) string {
	if path != "" && path[0] == '/' {
		return path
	}
	cwd, _ := os.Getwd()
	return cwd + "/" + path
}
