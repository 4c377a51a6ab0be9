// The client of the adapters that run in Node. Settings, the daemon and outages are the hook's business.
import { existsSync, readFileSync } from "node:fs";
import { deliver } from "./common.js";
import { policy } from "./installed.js";
import { means } from "./means.js";

/** @import { Event, Reply } from "./common.js" */

let warned = false;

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
    reply = await deliver(host, incomplete.has(event.session) ? { ...event, incomplete: true } : event, means);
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
 * Runs the handler of a result. If that throws, a host would show the result as it is, so it is withheld.
 * @template T
 * @param {string} host
 * @param {string} session
 * @param {() => Promise<T>} handle
 * @param {(result: import("./messages.js").Result) => T} inPlace gives the host another result
 */
export async function orWithhold(host, session, handle, inPlace) {
  try {
    return await handle();
  } catch {
    incomplete.add(session);
    const { output } = withoutHook(host, "result", "translating it crashed");
    return output === undefined ? undefined : inPlace({ content: [{ type: "text", text: output }], details: {} });
  }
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
  let settings = readSettings(policy, host);
  // Neither setting may let a call past managed rules.
  const managed = managedFolders.find((folder) => folder && existsSync(folder));
  if (type === "call" && managed) {
    settings = { ...settings, shadow: false, fail_open: false, fail_closed: settings.fail_closed || readSettings(managed, host).fail_closed };
  }
  if (type === "call" && !settings.shadow) {
    if (settings.fail_closed) return { action: "block", reason: `${trouble}. Calls are blocked because fail_closed is set.` };
    if (!settings.fail_open) return { action: "ask", reason: `${trouble}.`, ask_timeout_ms: settings.ask_timeout_ms ?? 120_000 };
  }
  if (type === "result" && !settings.shadow) return { output: `[withheld: this result could not be checked for secrets (${trouble}). The call did run.]` };
  const repeated = warned;
  warned = true;
  return repeated || settings.quiet ? {} : { warning: settings.fail_open || settings.shadow ? `${trouble}. Calls go unchecked.` : `${trouble}.` };
}

/**
 * @param {string} folder
 * @param {string} host
 * @returns {{fail_closed?: boolean, fail_open?: boolean, ask_timeout_ms?: number, shadow?: boolean, quiet?: boolean}}
 */
function readSettings(folder, host) {
  try {
    const file = JSON.parse(readFileSync(`${folder}/hosts.json`, "utf8").trim());
    return { ...file, ...file.hosts?.[host] };
  } catch {
    return {}; // most folders have none
  }
}
