package main

import (
	"context"
	"errors"
	"net/url"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/bdsl-lang/bdsl/hosts/mcp"
)

type mcpCmd struct {
	Command []string `arg:"" optional:"" help:"The server to start, after --."`
	URL     *url.URL `help:"The server to reach over streamable HTTP." placeholder:"URL"`
	Header  []string `sep:"none" placeholder:"'NAME: VALUE'" help:"A header for --url, in which $${NAME} is a variable of the environment. May be repeated."`
	Name    string   `placeholder:"SERVER" help:"The server's name in mcp__SERVER__TOOL; by default, the one that it gives itself."`
	Session string   `placeholder:"NAME" help:"The session; by default, one for all the proxies that the client starts."`
	Policy  string   `placeholder:"DIR" help:"Policy folder to go by (BDSL_POLICY); by default, the one that the daemon serves or last served."`
	stateFlag
}

func (mcpCmd) Help() string {
	return `Give an MCP client this command in place of a server's own. It speaks MCP on standard input and output.

Examples:

    bdsl mcp --name notes -- notes-server --folder ~/notes
    bdsl mcp --url https://mcp.example.com/mcp --header 'Authorization: Bearer ${TOKEN}'`
}

func (c *mcpCmd) Validate() error {
	switch {
	case (c.URL == nil) == (len(c.Command) == 0):
		return errors.New("give either a server's command after --, or --url")
	case c.URL == nil && len(c.Header) > 0:
		return errors.New("--header needs --url")
	case c.URL != nil && (c.URL.Host == "" || c.URL.Scheme != "http" && c.URL.Scheme != "https"):
		return errors.New("--url must start with https:// or http://")
	}
	return nil
}

func (c *mcpCmd) Run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	server, err := c.connect(ctx)
	if err != nil {
		return err
	}
	err = mcp.Run(ctx, server, mcp.Options{Server: c.Name, Session: c.Session, Policy: c.Policy, State: c.State})
	if ended, ok := errors.AsType[*exec.ExitError](err); ok {
		if status, ok := ended.Sys().(syscall.WaitStatus); ok && status.Signaled() {
			return exitCode(128 + status.Signal())
		}
		return exitCode(ended.ExitCode())
	}
	return err
}

func (c *mcpCmd) connect(ctx context.Context) (mcp.Server, error) {
	if c.URL == nil {
		return mcp.Start(ctx, c.Command)
	}
	header, err := mcp.ParseHeaders(c.Header)
	if err != nil {
		return nil, usageError(err.Error())
	}
	return mcp.Dial(ctx, c.URL.String(), header)
}
