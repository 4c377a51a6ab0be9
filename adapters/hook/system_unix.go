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

func dial(address string, deadline time.Time) (io.ReadWriteCloser, error) {
	family, peer, err := socketAddress(address)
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
	if err == nil || errors.Is(err, syscall.EINPROGRESS) {
		err = errors.Join(connection.SetDeadline(deadline), awaitConnection(connection))
	}
	if err != nil {
		_ = connection.Close()
		return nil, err
	}
	return connection, nil
}

// socketAddress reads what a daemon on this machine can have bound: any IPv4 address, or IPv6 loopback.
func socketAddress(address string) (family int, peer syscall.Sockaddr, err error) {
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

// absolute is needed because a daemon started from here runs in another directory.
func absolute(path string) string {
	if strings.HasPrefix(path, "/") {
		return path
	}
	cwd, _ := os.Getwd()
	return cwd + "/" + path
}
