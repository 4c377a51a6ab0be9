//go:build unix

package pipe

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAddressesThatADaemonCanHaveBound(t *testing.T) {
	loopback := &syscall.SockaddrInet6{Addr: [16]byte{15: 1}, Port: 8787}
	for address, want := range map[string]syscall.Sockaddr{
		"127.0.0.1:8787": &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: 8787},
		"[::1]:8787":     loopback,
		"[::]:8787":      loopback,
	} {
		_, got, err := socketAddress("tcp", address)
		assert.NoError(t, err, address)
		assert.Equal(t, want, got, address)
	}
	for _, address := range []string{"", "127.0.0.1", "127.0.1:1", "127.0.0.1.1:1", "127.0.0.256:1", "127.0.0.1:65536", "[::2]:1", "[::1]:", "localhost:1"} {
		_, _, err := socketAddress("tcp", address)
		assert.Error(t, err, address)
	}
}
