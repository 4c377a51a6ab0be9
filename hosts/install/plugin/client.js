// The client of the adapters that run in Node. Settings, the daemon and outages are the hook's business.
import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { deadlineMs, hookCommand } from "./common.js";
import { post } from "./connection.js";
import { policy } from "./installed.js";

/** @import { Connection, Event, Reply } from "./common.js" */

let warned = false;

/** As the last reply gave it. @type {Connection | undefined} */
let connection;

/** An event of more characters than this is due a longer wait, which the hook works out. */
const LARGE = 250_000;

/** The sessions of which an event never reached the hook. @type {Set<string>} */
const incomplete = new Set();

/**
 * Delivers an event. It never rejects, since these hosts block a call whose handler throws.
 * @param {string} host
 * @param {Event} event
 * @param {(warning: string) => void} warn
 * @returns {Promise<Reply>}
 */
export async function send(host, event, warn) {
  /** @type {Reply} */
  let reply;
  try {
    const text = JSON.stringify({ ...event, incomplete: incomplete.has(event.session) || undefined, connect: true });
    ({ connection, ...reply } = await deliver(host, text));
    warned = false;
  } catch (error) {
    if (["user", "call", "result"].includes(event.type)) incomplete.add(event.session);
    reply = withoutHook(host, event.type, `bdsl: the hook failed (${String(error).split("\n")[0]}); run bdsl doctor`);
  }
  try {
    if (reply.warning) warn(reply.warning);
  } catch {
    // A verdict stands whether or not its warning could be shown.
  }
  return reply;
}

/**
 * @param {string} host
 * @param {string} event
 * @returns {Promise<Reply & {connection?: Connection}>}
 */
async function deliver(host, event) {
  let waited = 0;
  if (connection && event.length <= LARGE) {
    const start = performance.now();
    try {
      return JSON.parse(await post(connection, event));
    } catch {
      // The hook meets the same trouble, and knows what to do about it. A timer may fire a millisecond early.
      waited = Math.ceil(performance.now() - start) + 1;
    }
  }
  return JSON.parse(await runHook(host, event, waited));
}

/**
 * @param {string} host
 * @param {string} input
 * @param {number} waited the milliseconds already spent on the daemon
 * @returns {Promise<string>}
 */
function runHook(host, input, waited) {
  const [file, ...args] = [...hookCommand(host), "--waited", `${waited}ms`];
  return new Promise((resolve, reject) => {
    const options = { timeout: Math.max(deadlineMs - waited, 2000), killSignal: /** @type {const} */ ("SIGKILL"), maxBuffer: Infinity, windowsHide: true };
    const child = execFile(file, args, options, (error, stdout) => (error ? reject(error) : resolve(stdout)));
    child.stdin?.on("error", () => {}).end(input); // a broken pipe is reported as the child's failure
  });
}

const managedFolders = ["/etc/bdsl", "/Library/Application Support/bdsl", "C:\\ProgramData\\bdsl", process.env.BDSL_MANAGED];

/**
 * The reply when the binary itself is gone.
 * @param {string} host
 * @param {string} type of the event
 * @param {string} trouble
 * @returns {Reply}
 */
function withoutHook(host, type, trouble) {
  /** @type {{fail_closed?: boolean, fail_open?: boolean, ask_timeout_ms?: number, shadow?: boolean, quiet?: boolean}} */
  let settings = {};
  try {
    const file = JSON.parse(readFileSync(`${policy}/hosts.json`, "utf8").trim());
    settings = { ...file, ...file.hosts?.[host] };
  } catch {
    // Most users have no settings.
  }
  // Neither setting may let a call past managed rules.
  const managed = managedFolders.some((folder) => folder && existsSync(folder));
  if (type === "call" && managed) settings = { ...settings, shadow: false, fail_open: false };
  if (type === "call" && !settings.shadow) {
    if (settings.fail_closed) return { action: "block", reason: `${trouble}. Calls are blocked because fail_closed is set.` };
    if (!settings.fail_open) return { action: "ask", reason: `${trouble}.`, ask_timeout_ms: settings.ask_timeout_ms ?? 120_000 };
  }
  if (type === "result" && !settings.shadow) return { output: `[withheld: this result could not be checked for secrets (${trouble}). The call did run.]` };
  const repeated = warned;
  warned = true;
  return repeated || settings.quiet ? {} : { warning: settings.fail_open || settings.shadow ? `${trouble}. Calls go unchecked.` : `${trouble}.` };
}
