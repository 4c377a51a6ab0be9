package hook

import (
	"io"
	"net"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/windows"
)

func dial(address string, deadline time.Time) (io.ReadWriteCloser, error) {
	connection, err := (&net.Dialer{Deadline: deadline}).Dial("tcp", address)
	if err != nil {
		return nil, err
	}
	return connection, connection.SetDeadline(deadline)
}

func absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

// detached lets a process outlive the host and its console.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
}
