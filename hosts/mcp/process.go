package mcp

import (
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"strings"
)

// A process is one that is running.
type process struct {
	id, parent int
	name       string
	started    string // tells it from any other that has had its id
}

// launchers are the programs through which a client may start each server, and which are therefore not the client.
var launchers = []string{"sh", "bash", "dash", "zsh", "cmd", "powershell", "pwsh", "timeout", "disclaimer"}

// clientProcess returns the nearest process above this one that is no launcher.
func clientProcess() process {
	client := processOf(os.Getppid())
	for client.parent > 1 && slices.Contains(launchers, strings.TrimSuffix(strings.ToLower(client.name), ".exe")) {
		client = processOf(client.parent)
	}
	return client
}

func (p process) identity() string {
	return fmt.Sprintf("%d-%.4x", p.id, sha256.Sum256([]byte(p.started)))
}
