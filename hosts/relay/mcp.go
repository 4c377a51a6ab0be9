package relay

import "strings"

// MCPName returns the name by which policies know a server's tool, in every host.
func MCPName(server, tool string) string { return "mcp__" + server + "__" + tool }

// MCPTool respells a name that is an MCP server's, a separator and a tool's, as [MCPName] does.
// Both parts may hold the separator, so it takes the longest of the servers that fits.
func MCPTool(name, separator string, servers []string) string {
	longest := ""
	for _, server := range servers {
		if len(server) > len(longest) && strings.HasPrefix(name, server+separator) {
			longest = server
		}
	}
	if longest == "" {
		return name
	}
	return MCPName(longest, name[len(longest+separator):])
}
