// The quick way to the daemon. It knows only what the last reply told it, and leaves every trouble to the hook.
import { readFileSync } from "node:fs";
import { Agent, request } from "node:http";
import { text } from "node:stream/consumers";

/** @import { Connection } from "./common.js" */

// An idle socket of this agent's does not keep the host from exiting.
const agent = new Agent({ keepAlive: true });

/**
 * Returns the daemon's reply, and rejects unless it is whole and in time.
 * @param {Connection} connection
 * @param {string} event
 * @returns {Promise<string>}
 */
export function post({ socket, path, headers, token_file, timeout_ms }, event) {
  /** @type {NodeJS.Timeout} */
  let timer;
  return new Promise((resolve, reject) => {
    const own = { Authorization: `Bearer ${readFileSync(token_file, "utf8").trim()}`, "Bdsl-Expires": String(Date.now() + timeout_ms) };
    const sent = request({ agent, socketPath: socket, method: "POST", path, headers: { ...headers, ...own } }, (response) => {
      text(response).then((reply) => (response.statusCode === 200 ? resolve(reply) : reject(new Error(reply))), reject);
    });
    timer = setTimeout(() => {
      reject(new Error("the daemon does not answer in time"));
      sent.destroy();
    }, timeout_ms);
    sent.on("error", reject).end(event);
  }).finally(() => clearTimeout(timer));
}
