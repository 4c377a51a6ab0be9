//go:build unix

package hook

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"time"
)

func dial(network, address string, deadline time.Time) (io.ReadWriteCloser, error) {
	family, peer, err := socketAddress(network, address)
	if err != nil {
		return nil, err
	}
	socket, err := syscall.Socket(family, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, err
	}
	syscall.CloseOnExec(socket)
	if err = syscall.SetNonblock(socket, true); err == nil {
		err = syscall.Connect(socket, peer)
	}
	connection := os.NewFile(uintptr(socket), address)
	if err == nil {
		err = connection.SetDeadline(deadline)
	} else if errors.Is(err, syscall.EINPROGRESS) {
		err = errors.Join(connection.SetDeadline(deadline), awaitConnection(connection))
	}
	if err != nil {
		_ = connection.Close()
		return nil, err
	}
	return connection, nil
}

// socketAddress reads what a daemon on this machine can have bound: a path, any IPv4 address, or IPv6 loopback.
func socketAddress(network, address string) (family int, peer syscall.Sockaddr, err error) {
	if network == "unix" {
		return syscall.AF_UNIX, &syscall.SockaddrUnix{Name: address}, nil
	}
	var v4 syscall.SockaddrInet4
	if _, err := fmt.Sscanf(address, "%d.%d.%d.%d:%d", &v4.Addr[0], &v4.Addr[1], &v4.Addr[2], &v4.Addr[3], &v4.Port); err == nil {
		return syscall.AF_INET, &v4, nil
	}
	v6 := syscall.SockaddrInet6{Addr: [16]byte{15: 1}}
	if _, err := fmt.Sscanf(strings.Replace(address, "[::]", "[::1]", 1), "[::1]:%d", &v6.Port); err != nil {
		return 0, nil, fmt.Errorf("adapters cannot reach the address %q", address)
	}
	return syscall.AF_INET6, &v6, nil
}

func awaitConnection(connection *os.File) error {
	raw, err := connection.SyscallConn()
	if err != nil {
		return err
	}
	var failed int
	err = raw.Write(func(socket uintptr) bool {
		failed, _ = syscall.GetsockoptInt(int(socket), syscall.SOL_SOCKET, syscall.SO_ERROR)
		_, unconnected := syscall.Getpeername(int(socket))
		return failed != 0 || unconnected == nil
	})
	if failed != 0 {
		return syscall.Errno(failed)
	}
	return err
}

// detached lets a process outlive the host and its terminal.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
