//go:build unix

package pipe

import (
	"errors"
	"os"
	"strconv"
	"syscall"
	"time"
)

func dial(network, address string, deadline time.Time) (Connection, error) {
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
	if err == nil && syscall.SetNonblock(socket, false) == nil {
		return &blocking{socket: socket}, nil
	}
	connection := os.NewFile(uintptr(socket), address)
	if errors.Is(err, syscall.EINPROGRESS) {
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
	for _, host := range []string{"[::1]:", "[::]:"} {
		if len(address) > len(host) && address[:len(host)] == host {
			port, err := strconv.ParseUint(address[len(host):], 10, 16)
			return syscall.AF_INET6, &syscall.SockaddrInet6{Addr: [16]byte{15: 1}, Port: int(port)}, err
		}
	}
	host, after := cut([]byte(address), ":")
	port, err := strconv.ParseUint(string(after), 10, 16)
	v4 := &syscall.SockaddrInet4{Port: int(port)}
	for i := 0; i < len(v4.Addr) && err == nil; i++ {
		var digits []byte
		var number uint64
		digits, host = cut(host, ".")
		number, err = strconv.ParseUint(string(digits), 10, 8)
		v4.Addr[i] = byte(number)
	}
	if err != nil || len(host) > 0 {
		return 0, nil, errors.New("adapters cannot reach the address " + strconv.Quote(address))
	}
	return syscall.AF_INET, v4, nil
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
