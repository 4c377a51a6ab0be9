package caller

import (
	"bufio"
	"bytes"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Whatever a path or a variable holds, a server reads the same hook, and the same body after it.
func FuzzHeaders(f *testing.F) {
	f.Add(`C:\Users\José `, "\"\r\n\r\nBdsl-Managed: \"/\"\r\n", int64(1))
	f.Add("", "\x00\x7f\xff", int64(-1))
	f.Fuzz(func(t *testing.T, dir, variable string, expires int64) {
		sent := Hook{Client: Client{CI: variable}, Format: "event", Dir: dir, Expires: time.UnixMilli(expires)}
		text := bufio.NewReader(bytes.NewReader(append(sent.AppendHeaders([]byte("POST / HTTP/1.0\r\n")), "\r\nbody"...)))
		request, err := http.ReadRequest(text)
		require.NoError(t, err)
		read, err := ReadHook(sent.Format, request.Header.Get)
		require.NoError(t, err)
		require.Equal(t, sent, read)
		rest, _ := text.ReadString(0)
		require.Equal(t, "body", rest)
	})
}
