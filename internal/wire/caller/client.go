// Package caller is what a process says of itself when it sends an event. It is apart from wire for the hook's pipe, which cannot wait for JSON.
package caller

import "os"

// A Client is the process that sends an event, as far as a policy may know of it.
type Client struct {
	Host       string // the agent, if that is known; a hook takes that section of the settings
	CI         string // the variable of that name
	Kubeconfig string // likewise
}

// ThisClient describes the running process.
func ThisClient() Client { return Client{CI: os.Getenv("CI"), Kubeconfig: os.Getenv("KUBECONFIG")} }

// InCI reports whether the client runs in a CI job.
func (c *Client) InCI() bool { return c.CI != "" && c.CI != "false" && c.CI != "0" }
