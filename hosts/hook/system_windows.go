package hook

import (
	"io"
	"net"
	"syscall"
	"time"

	"golang.org/x/sys/windows"
)

func dial(network, address string, deadline time.Time) (io.ReadWriteCloser, error) {
	connection, err := (&net.Dialer{Deadline: deadline}).Dial(network, address)
	if err != nil {
		return nil, err
	}
	return connection, connection.SetDeadline(deadline)
}

// detached lets a process outlive the host and its console.
func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
}
