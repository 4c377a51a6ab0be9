package lsp

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

func TestMessagesOutOfTurn(t *testing.T) {
	e := connect(t, nil)
	refused := func(code int, err error) {
		t.Helper()
		refusal, ok := errors.AsType[*jsonrpc2.Error](err)
		require.True(t, ok, err)
		assert.EqualValues(t, code, refusal.Code)
	}
	hover := &protocol.HoverParams{TextDocumentPositionParams: e.open("early.bdsl", "(define harm-co‸st 5)")}
	_, err := e.Hover(e.ctx, hover)
	refused(-32002, err)
	refused(-32002, e.Shutdown(e.ctx))

	_, err = e.Initialize(e.ctx, &protocol.InitializeParams{})
	require.NoError(t, err)
	shown, _ := e.Hover(e.ctx, hover)
	assert.Nil(t, shown, "a notification that came too early was dropped")
	_, err = e.Initialize(e.ctx, &protocol.InitializeParams{})
	refused(-32600, err)

	require.NoError(t, e.Shutdown(e.ctx))
	_, err = e.Hover(e.ctx, hover)
	refused(-32600, err)
	require.NoError(t, e.Exit(e.ctx))
	assert.NoError(t, <-e.done)
}
