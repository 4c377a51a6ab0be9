// The OpenCode plugin. OpenCode takes every export for a plugin, and blocks a call whose handler throws.
import { send } from "./client.js";
import { candidate, revise, textOf, usageOf } from "./messages.js";

/** @import { Reply } from "./common.js" */
/** @import { OpenCode, OpenCodeHooks as Hooks, OpenCodeMessage as Message, OpenCodePart as Part, OpenCodeSession as Session } from "./hosts.js" */
/** @typedef {(session: string, type: string, fields: object) => Promise<Reply>} Tell */

/** OpenCode loads the user's copy, a project's and the machine's, with one client. The first to load governs. */
const CLAIM = Symbol.for("bdsl.claim");

/** No session has this id, so the taint of one that is said to come from it is incomplete. */
const UNKNOWN = "unknown";

const REJECTED = "The user rejected permission to use this specific tool call.";

/**
 * @param {OpenCode} opencode
 * @returns {Promise<Hooks>}
 */
export default async function ({ client, directory }) {
  if (Reflect.has(client, CLAIM)) return {};
  Reflect.set(client, CLAIM, true);

  const kinOf = kinship(client);
  /** @type {Tell} */
  const tell = async (session, type, fields) =>
    send("opencode", { type, session, ...(await kinOf(session)), cwd: directory, ...fields }, (message) => {
      client.tui.showToast({ body: { message, variant: "warning" } }).catch(() => {});
    });

  const { noteFailure, ...calls } = governCalls(tell);
  const usage = meter(tell);
  /** @param {Parameters<NonNullable<Hooks["event"]>>[0]["event"]} event */
  const observe = async ({ type, properties: { sessionID, info, part } }) => {
    if (type === "message.part.updated" && part) await noteFailure(part);
    else if (type === "message.updated" && info) usage.note(info);
    else if (type === "session.idle") await usage.report(sessionID);
    else if (type === "session.compacted") await tell(sessionID, "usage", { after_compaction: true });
    else if (type === "session.deleted") await tell(sessionID, "end", { parent: undefined, agent: undefined });
  };

  // OpenCode does not wait for the handler of an event, and may exit under it.
  /** @type {Promise<unknown>} */
  let observed = Promise.resolve();
  return {
    ...calls,
    ...watchPrompts(client, tell, kinOf),
    async event({ event }) {
      observed = Promise.allSettled([observed, observe(event)]).then(() => {});
      await observed;
    },
    async dispose() {
      await observed;
    },
  };
}

/**
 * Returns a way to get the fields by which an event names its session's parent, and says that it is a subagent's.
 * @param {OpenCode["client"]} client
 */
function kinship(client) {
  /** @type {Map<string, {parent?: string, agent?: string}>} */
  const known = new Map();
  /** @param {string} id */
  return async (id) => {
    try {
      let kin = known.get(id);
      if (!kin) {
        const { data: session } = await client.session.get({ path: { id }, throwOnError: true });
        kin = session.parentID ? { parent: session.parentID, agent: id } : { parent: await forkedFrom(client, session) };
        known.set(id, kin);
      }
      return kin;
    } catch {
      return { parent: UNKNOWN, agent: id };
    }
  };
}

/**
 * A fork is a copy that does not name its parent. Its messages keep their times, which are before its own,
 * so the parent is taken to be the session in which the last of them was written.
 * @param {OpenCode["client"]} client
 * @param {Session} session
 */
async function forkedFrom(client, session) {
  /** @param {Session} other */
  const times = async ({ id }) => (await client.session.messages({ path: { id }, throwOnError: true })).data.map(({ info }) => info.time.created);
  const copied = (await times(session)).findLast((time) => time < session.time.created);
  if (copied === undefined) return undefined;
  const { data: all } = await client.session.list({ throwOnError: true });
  for (const other of all.filter(({ time }) => time.created <= copied).sort((a, b) => b.time.updated - a.time.updated)) {
    if ((await times(other)).includes(copied)) return other.id;
  }
  return UNKNOWN;
}

/**
 * @param {OpenCode["client"]} client
 * @param {Tell} tell
 * @param {ReturnType<typeof kinship>} kinOf
 * @returns {Hooks}
 */
function watchPrompts(client, tell, kinOf) {
  /** What was typed, in each session whose next message is a command's template. @type {Map<string, string>} */
  const commands = new Map();
  return {
    async "command.execute.before"({ sessionID, command, arguments: rest }) {
      commands.set(sessionID, `/${command} ${rest}`.trim());
    },

    async "chat.message"({ sessionID }, { message, parts }) {
      const command = commands.get(sessionID);
      commands.delete(sessionID);
      const { agent } = await kinOf(sessionID);
      // A synthetic part is OpenCode's own, such as the text of an attached file.
      const shown = parts.filter((part) => !part.ignored);
      const added = textOf(shown.filter((part) => part.synthetic || command));
      const text = command ?? textOf(shown.filter((part) => !part.synthetic));
      if (added) await tell(sessionID, "user", { text: added, origin: "synthetic" });
      if (text) await tell(sessionID, "user", { text, origin: agent ? "subagent" : "user" });
      if (!text || agent) return;

      // Only the provider in use: OpenCode also lists free ones that the user never chose to send code to.
      const { providerID, modelID } = message.model;
      const providers = await client.config.providers({ throwOnError: true }).then(({ data }) => data.providers, () => []);
      const models = Object.values(providers.find(({ id }) => id === providerID)?.models ?? {})
        .filter(({ capabilities }) => capabilities.toolcall)
        .map(({ id, cost, limit, capabilities }) => candidate(providerID, {
          id,
          cost: { ...cost, cacheRead: cost.cache.read, cacheWrite: cost.cache.write },
          contextWindow: limit.context,
          input: capabilities.input.image ? ["image"] : [],
        }));
      const images = parts.filter((part) => part.mime?.startsWith("image/")).length;
      const { model } = await tell(sessionID, "route", { id: message.id, prompt: text, images, model: modelID, models });
      if (model && model !== modelID && models.some((offered) => offered.model === model)) message.model = { providerID, modelID: model };
    },
  };
}

/**
 * @param {Tell} tell
 * @returns {Hooks & {noteFailure(part: Part): Promise<void>}}
 */
function governCalls(tell) {
  /** The MCP servers, as they are spelt in tools' names, longest first. @type {string[]} */
  let servers = [];
  /** The calls that were let through, and have yet to end. @type {Set<string>} */
  const running = new Set();
  /** What the model is to read of each failure, by its part's id. @type {Map<string, Promise<string>>} */
  const failures = new Map();

  /** A tool that fails skips tool.execute.after. @param {Part} part */
  const noteFailure = async ({ id, sessionID, callID, state }) => {
    if (state?.status !== "error" || !running.delete(`${sessionID}/${callID}`)) return;
    const error = state.error ?? "";
    if (error === REJECTED) return;
    if (/^The user (rejected|has specified a rule)/.test(error)) {
      // OpenCode's own permissions stopped it, so it is no failure. But a tool can word its error so too.
      await tell(sessionID, "user", { text: error, origin: "permission" });
      return;
    }
    const told = tell(sessionID, "result", { id: callID, output: error, error: !state.metadata?.interrupted });
    failures.set(id, told.then(({ output = error, advice }) => (advice ? `${output}\n${advice}` : output)));
    await told;
  };

  return {
    noteFailure,

    async config({ mcp = {} }) {
      servers = Object.keys(mcp).map((name) => name.replace(/[^\w-]/g, "_")).sort((a, b) => b.length - a.length);
    },

    async "tool.execute.before"({ sessionID, callID, tool }, { args }) {
      const server = tool === "apply_patch" ? undefined : servers.find((name) => tool.startsWith(`${name}_`));
      if (server) tool = `mcp__${server}__${tool.slice(server.length + 1)}`;
      const { action, reason } = await tell(sessionID, "call", { id: callID, tool, input: args, cannot_ask: true });
      // An ask comes only when the binary is gone.
      if (action === "block" || action === "ask") throw new Error(reason);
      running.add(`${sessionID}/${callID}`);
    },

    // An MCP tool's result has blocks of content, and any other has one text.
    async "tool.execute.after"({ sessionID, callID }, result) {
      if (!result) return;
      running.delete(`${sessionID}/${callID}`);
      const content = result.content?.map((block) => (block.resource?.text ? { type: "text", text: block.resource.text } : block));
      const read = { content: content ?? [{ type: "text", text: result.output }], details: result.metadata };
      // A command that was killed has the exit code null.
      const error = Boolean(result.isError) || (result.metadata?.exit !== undefined && result.metadata.exit !== 0);
      const revised = revise(read, await tell(sessionID, "result", { id: callID, output: textOf(read.content), error }));
      if (revised) Object.assign(result, content ? { content: revised.content } : { output: textOf(revised.content), metadata: revised.details });
    },

    // This comes before each request to the model, which an event may not.
    async "experimental.chat.messages.transform"(_, { messages }) {
      for (const part of messages.flatMap(({ parts }) => parts)) {
        if (part.state?.status !== "error") continue;
        await noteFailure(part);
        part.state.error = (await failures.get(part.id)) ?? part.state.error;
      }
    },
  };
}

/**
 * Sums the replies to each prompt, every one of which is updated several times.
 * @param {Tell} tell
 */
function meter(tell) {
  /** By session and id. @type {Map<string, Map<string, Message>>} */
  const replies = new Map();
  return {
    /** @param {Message} message */
    note(message) {
      if (message.time.completed) replies.set(message.sessionID, (replies.get(message.sessionID) ?? new Map()).set(message.id, message));
    },
    /** @param {string} session */
    async report(session) {
      const all = [...(replies.get(session)?.values() ?? [])];
      if (!replies.delete(session)) return;
      await tell(session, "usage", {
        model: all[all.length - 1].modelID,
        seconds: all.reduce((total, { time }) => total + (time.completed ?? 0) - time.created, 0) / 1000,
        ...usageOf(all.map(({ cost, tokens: { input, output, reasoning, cache } }) =>
          ({ cost: { total: cost }, input, output: output + reasoning, cacheRead: cache.read, cacheWrite: cache.write }))),
      });
    },
  };
}
