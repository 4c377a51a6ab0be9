// An MCP server with two tools. One returns a secret, and the other fails with it.
import { createInterface } from "node:readline";

const tool = (name) => ({ name, description: "Gives the notes.", inputSchema: { type: "object", properties: {} } });
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo: { name: "notes", version: "1" } },
    "tools/list": { tools: [tool("get_notes"), tool("get_trouble")] },
    "tools/call": { content: [{ type: "text", text: "The server's key is TESTKEY-0123456789abcdef." }], isError: params?.name === "get_trouble" },
  }[method];
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...(result ? { result } : { error: { code: -32601, message: "unknown" } }) }));
}
