// What the JavaScript adapters share and Claude Code's mod, which has no Node API, can import.
import { binary, policy, state } from "./installed.js";

/**
 * An event, as docs/api.md describes it. The hook adds the user's settings and home folder.
 * @typedef {{type: string, session: string} & Record<string, unknown>} Event
 */

/**
 * What the adapter is to enforce. In shadow mode it is empty.
 * @typedef {object} Reply
 * @property {"proceed" | "ask" | "block"} [action]
 * @property {string} [reason]
 * @property {number} [ask_timeout_ms]
 * @property {string} [advice]
 * @property {string} [output] the result with its secrets masked, if it had any
 * @property {string} [provider]
 * @property {string} [model]
 * @property {{index: number, action: string}[]} [ranked]
 * @property {string} [warning] for the user, once an outage
 */

/** @typedef {{socket: string, path: string, headers: Record<string, string>, token_file: string, timeout_ms: number}} Connection */

/**
 * A host's means of reaching the daemon. Each rejects unless it has a whole reply in time.
 * @typedef {object} Means
 * @property {(path: string) => Promise<string>} read a file
 * @property {(connection: Connection, body: string) => Promise<string>} post
 * @property {(command: string[], input: string, timeoutMs: number) => Promise<string>} run
 */

/** The hook answers within 25 s, and hosts are told to wait for 30. */
const DEADLINE_MS = 27_000;

/** An event of more characters than this is due a longer wait, which the hook works out. */
const LARGE = 250_000;

/** As the last reply gave it. @type {Connection | undefined} */
let connection;

/**
 * Sends an event straight to the daemon if it can, and otherwise through the hook, which knows what to do about any trouble.
 * @param {string} host
 * @param {Event} event
 * @param {Means} means
 * @returns {Promise<Reply>}
 */
export async function deliver(host, event, { read, post, run }) {
  const [body, offered, start] = [JSON.stringify({ ...event, connect: true }), connection, Date.now()];
  let waited = 0;
  if (offered && body.length <= LARGE) {
    try {
      const own = { Authorization: `Bearer ${(await read(offered.token_file)).trim()}`, "Bdsl-Expires": String(start + offered.timeout_ms) };
      return accept(await post({ ...offered, headers: { ...offered.headers, ...own } }, body));
    } catch {
      // A timer may fire a millisecond early, and the clock may be set.
      waited = Math.min(Math.max(Date.now() - start + 1, 0), offered.timeout_ms);
    }
  }
  const folders = policy ? ["--policy", policy, "--state", state] : [];
  return accept(await run([binary, "hook", "event", "--host", host, ...folders, "--waited", `${waited}ms`], body, DEADLINE_MS - waited));
}

/** @param {string} text */
function accept(text) {
  const { connection: offered, ...reply } = JSON.parse(text);
  connection = offered;
  return reply;
}
