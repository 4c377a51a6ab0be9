// Runs a JSON-RPC server whose messages have Content-Length headers, and speaks for it in lines.
// Usage: node frames.js PROGRAM ARG...
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const server = spawn(process.argv[2], process.argv.slice(3), { stdio: ["pipe", "pipe", "inherit"] });
server.on("exit", () => process.exit());
process.on("SIGINT", () => server.kill());
createInterface({ input: process.stdin }).on("line", (line) => server.stdin.write(`Content-Length: ${Buffer.byteLength(line)}\r\n\r\n${line}`));

let unread = Buffer.alloc(0);
for await (const chunk of server.stdout) {
  unread = Buffer.concat([unread, chunk]);
  for (let head; (head = unread.toString("latin1", 0, 200).match(/^Content-Length: (\d+).*?\r\n\r\n/s)); ) {
    const end = head[0].length + Number(head[1]);
    if (unread.length < end) break;
    console.log(unread.toString("utf8", head[0].length, end));
    unread = unread.subarray(end);
  }
}
