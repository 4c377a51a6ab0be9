package copilot

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/bdsl-lang/bdsl/hosts/install"
	"github.com/bdsl-lang/bdsl/hosts/relay"
)

// toolName respells an MCP tool's name. Copilot joins it to its server's with a hyphen, and has none in the names of its own.
func toolName(name string, servers func() []string) string {
	first, _, isMCP := strings.Cut(name, "-")
	if isMCP {
		// If the server is not known, the shortest guess takes no word from the tool's name.
		name = relay.MCPTool(name, "-", append(servers(), first))
	}
	return name
}

// configuredServers returns the names of the built-in MCP servers, the user's and a project's.
func configuredServers(dir, project string) []string {
	servers := []string{"github-mcp-server"}
	for _, path := range []string{filepath.Join(dir, "mcp-config.json"), filepath.Join(project, ".mcp.json"), filepath.Join(project, ".github", "mcp.json")} {
		servers = append(servers, install.ReadSettings(path).At("mcpServers").Names()...)
	}
	return servers
}

// toolInput returns a call's arguments as an object. They may come as JSON in a string, or as a patch's free text.
func toolInput(arguments json.RawMessage) json.RawMessage {
	var text string
	if !bytes.HasPrefix(arguments, []byte(`"`)) || json.Unmarshal(arguments, &text) != nil {
		return arguments
	} else if strings.HasPrefix(text, "{") && json.Valid([]byte(text)) {
		return json.RawMessage(text)
	}
	return append(append(json.RawMessage(`{"input":`), arguments...), '}')
}

var badExit = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^<[^<>]* with exit code -?[1-9]\d*>\s*$`) })

// exitedBadly reads the last line of a result, since Copilot counts a command's failure as a success.
func exitedBadly(output string) bool {
	start := strings.LastIndexByte(output, '<')
	return start >= 0 && badExit().MatchString(output[start:])
}
