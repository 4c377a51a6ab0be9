// An operator's connection to an OpenClaw gateway: requests on standard input, events on standard output.
import { createInterface } from "node:readline";

const [openclaw, url, token] = process.argv.slice(2);
const { GatewayClient } = await import(`${openclaw}/dist/plugin-sdk/gateway-runtime.js`);
const connected = Promise.withResolvers();
const client = new GatewayClient({
  url,
  token,
  role: "operator",
  scopes: ["operator.admin", "operator.approvals", "operator.read", "operator.write"],
  caps: ["approvals", "plugin-approvals"],
  onHelloOk: connected.resolve,
  onEvent: (event) => console.log(JSON.stringify(event)),
});
client.start();
await connected.promise;
for await (const line of createInterface({ input: process.stdin })) {
  const { method, params } = JSON.parse(line);
  client.request(method, params).catch(console.error);
}
