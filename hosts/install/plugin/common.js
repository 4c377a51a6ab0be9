// What the JavaScript adapters share and Claude Code's mod, which has no Node API, can import.
import { binary, policy, state } from "./installed.js";

/**
 * An event, as docs/hosts.md describes it. The hook adds the user's settings and home folder.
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

/** The hook answers within 25 s, and hosts are told to wait for 30. */
export const deadlineMs = 27_000;

/**
 * The command that takes an event on standard input and prints a reply.
 * @param {string} host
 */
export function hookCommand(host) {
  return [binary, "hook", "event", "--host", host, ...(policy ? ["--policy", policy, "--state", state] : [])];
}
