package mcp

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// killAfter is how long a server has to end once it is signalled. It is less than clients give the proxy.
const killAfter = 1500 * time.Millisecond

// A command is a server on standard input and output. The SDK's own transport would end at the first line
// that is no message, and many servers print some.
type command struct {
	process *exec.Cmd
	lines   *bufio.Reader

	writing sync.Mutex
	stdin   io.WriteCloser
}

// Start runs a server, which is signalled when ctx ends. If it fails, its Read returns an [*exec.ExitError].
func Start(ctx context.Context, argv []string) (Server, error) {
	process := exec.CommandContext(ctx, argv[0], argv[1:]...)
	process.Stderr, process.WaitDelay = os.Stderr, killAfter
	process.Cancel = func() error { return process.Process.Signal(syscall.SIGTERM) }
	stdin, err1 := process.StdinPipe()
	stdout, err2 := process.StdoutPipe()
	if err := errors.Join(err1, err2); err != nil {
		return nil, err
	}
	return &command{process: process, lines: bufio.NewReader(stdout), stdin: stdin}, process.Start()
}

func (c *command) Read(context.Context) (jsonrpc.Message, error) {
	for {
		line, err := c.lines.ReadBytes('\n')
		if message, malformed := jsonrpc.DecodeMessage(line); malformed == nil {
			return message, nil
		}
		if _, _ = os.Stderr.Write(line); err == nil {
			continue
		}
		if failure, failed := errors.AsType[*exec.ExitError](c.process.Wait()); failed {
			return nil, failure
		}
		return nil, io.EOF
	}
}

func (c *command) Write(_ context.Context, message jsonrpc.Message, _ *sdk.Tool) error {
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	c.writing.Lock()
	defer c.writing.Unlock()
	_, err = c.stdin.Write(append(line, '\n'))
	return err
}

func (c *command) Stop() { _ = c.stdin.Close() }
