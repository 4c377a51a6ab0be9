//go:build unix

package pipe

import (
	"errors"
	"io"
	"os"
	"syscall"
	"time"
)

// A blocking connection waits in the kernel. An [os.File] would start another thread to wait, which then has to wake this one.
type blocking struct {
	socket   int
	deadline time.Time
}

func (b *blocking) SetDeadline(deadline time.Time) error {
	b.deadline = deadline
	return nil
}

func (b *blocking) Close() error { return syscall.Close(b.socket) }

func (b *blocking) Read(into []byte) (int, error) {
	size, err := b.transfer(syscall.Read, syscall.SO_RCVTIMEO, into)
	if size == 0 && err == nil {
		err = io.EOF
	}
	return size, err
}

func (b *blocking) Write(text []byte) (sent int, err error) {
	for sent < len(text) && err == nil {
		var size int
		size, err = b.transfer(syscall.Write, syscall.SO_SNDTIMEO, text[sent:])
		sent += size
	}
	return sent, err
}

func (b *blocking) transfer(call func(int, []byte) (int, error), timeout int, buffer []byte) (int, error) {
	for {
		left := time.Until(b.deadline)
		if left < time.Microsecond { // less would mean no limit
			return 0, os.ErrDeadlineExceeded
		}
		// macOS refuses this once the other end has closed, and then the call does not wait.
		_ = syscall.SetsockoptTimeval(b.socket, syscall.SOL_SOCKET, timeout, new(syscall.NsecToTimeval(left.Nanoseconds())))
		if size, err := call(b.socket, buffer); !errors.Is(err, syscall.EAGAIN) && !errors.Is(err, syscall.EINTR) {
			return max(size, 0), err
		}
	}
}
