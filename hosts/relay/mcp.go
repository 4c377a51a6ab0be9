package relay

import "strings"

// MCPTool respells a name that is an MCP server's, a separator and a tool's, as policies know it: mcp__SERVER__TOOL.
// Both parts may hold the separator, so it takes the longest of the servers that fits.
func MCPTool(name, separator string, servers []string) (respelt string, ok bool) {
	longest := ""
	for _, server := range servers {
		if len(server) > len(longest) && strings.HasPrefix(name, server+separator) {
			longest = server
		}
	}
	if longest == "" {
		return name, false
	}
	return "mcp__" + longest + "__" + name[len(longest+separator):], true
}
