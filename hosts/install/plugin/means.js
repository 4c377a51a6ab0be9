// The means of reaching the daemon from Node.
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { Agent, request } from "node:http";
import { text } from "node:stream/consumers";

// An idle socket of this agent's does not keep the host from exiting.
const agent = new Agent({ keepAlive: true });

/** @type {import("./common.js").Means} */
export const means = {
  read: async (path) => readFileSync(path, "utf8"),

  post({ socket, path, headers, timeout_ms }, body) {
    /** @type {NodeJS.Timeout} */
    let timer;
    return new Promise((resolve, reject) => {
      const sent = request({ agent, socketPath: socket, method: "POST", path, headers }, (response) => {
        text(response).then((reply) => (response.statusCode === 200 ? resolve(reply) : reject(new Error(reply))), reject);
      });
      timer = setTimeout(() => {
        reject(new Error("the daemon does not answer in time"));
        sent.destroy();
      }, timeout_ms);
      sent.on("error", reject).end(body);
    }).finally(() => clearTimeout(timer));
  },

  run([file, ...args], input, timeout) {
    return new Promise((resolve, reject) => {
      const options = { timeout, killSignal: /** @type {const} */ ("SIGKILL"), maxBuffer: Infinity, windowsHide: true };
      const child = execFile(file, args, options, (error, stdout) => (error ? reject(error) : resolve(stdout)));
      child.stdin?.on("error", () => {}).end(input); // a broken pipe is reported as the child's failure
    });
  },
};
