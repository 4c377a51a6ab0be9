package client

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bdsl-lang/bdsl/internal/reach"
	"github.com/bdsl-lang/bdsl/store"
)

// servingOnly returns a client of a daemon whose one route gives this status.
func servingOnly(t *testing.T, status string) *Client {
	routes := http.NewServeMux()
	routes.HandleFunc(statusPath, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, status) })
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	state := t.TempDir()
	release, err := store.Claim(state)
	require.NoError(t, err)
	t.Cleanup(release)
	require.NoError(t, os.WriteFile(filepath.Join(state, reach.AddressFile), []byte(server.Listener.Addr().String()), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(state, reach.TokenFile), []byte("token"), 0o600))
	client, err := Find(state)
	require.NoError(t, err)
	return client
}

func TestAMissingRouteIsPutDownToAnOlderDaemonOnlyIfItIsOne(t *testing.T) {
	forget := func(status string) error {
		return servingOnly(t, status).Do(t.Context(), http.MethodPost, "/v1/forget", nil, nil)
	}
	assert.ErrorIs(t, forget(`{"version": "(devel)"}`), ErrOutdated)
	assert.ErrorContains(t, forget(`{"version": "(devel)", "on_demand": false}`), "404")
}
