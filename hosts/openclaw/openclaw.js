// The OpenClaw plugin. OpenClaw registers it several times and splits events among the copies,
// so a copy remembers only what passes between two hooks that reach the same one.
import { orWithhold, send } from "./client.js";
import { candidate, describeCall, printable, revise, textOf, usageOf } from "./messages.js";

/** @import { OpenClaw, OpenClawContext as Context } from "./hosts.js" */
/** @import { Result } from "./messages.js" */

const options = { timeoutMs: 30_000 };

// A tool behind the tool search is called as WRAPPER, then under its own name with an id that starts with INNER.
const WRAPPER = "tool_call";
const INNER = "tool_search_code:";

const CODE_MODE = "code_mode_exec";

/** The resolutions that are a person's answer. */
const APPROVES = new Map([["allow-once", true], ["allow-always", true], ["deny", false]]);

/** After any other reason, the conversation under a session's key may go on. */
const GONE = ["new", "reset", "deleted"];

export default {
  id: "bdsl",
  name: "bdsl",
  /** @param {OpenClaw} api */
  register(api) {
    /** @type {Tell} */
    const tell = (ctx, type, fields) => {
      const cwd = ctx.workspaceDir ?? api.runtime?.agent?.resolveAgentWorkspaceDir?.(api.config, ctx.agentId);
      const event = { type, session: sessionOf(ctx), parent: parentOf(api, ctx), cwd, ...fields };
      return send("openclaw", event, (warning) => api.logger.warn(warning));
    };
    watchPrompts(api, tell);
    governCalls(api, tell);
    api.on("subagent_spawned", ({ childSessionKey, agentId }, { requesterSessionKey }) =>
      tell({ sessionKey: childSessionKey, agentId }, "usage", { parent: requesterSessionKey, cwd: undefined }), options);
    api.on("after_compaction", (_, ctx) => tell(ctx, "usage", { after_compaction: true }));
    api.on("session_end", ({ reason }, ctx) => GONE.includes(reason) && tell(ctx, "end", {}));
  },
};

/** @param {Context} ctx */
function sessionOf(ctx) {
  return ctx.sessionKey ?? ctx.sessionId ?? "openclaw";
}

/** @typedef {(ctx: Context, type: string, fields: object) => ReturnType<typeof send>} Tell */

/**
 * @param {OpenClaw} api
 * @param {Tell} tell
 */
function watchPrompts(api, tell) {
  // Not before_model_resolve, which a session with a locked model skips.
  api.on("before_prompt_build", async ({ prompt, currentUserMessage = prompt }, ctx) => {
    await tell(ctx, "user", { id: ctx.runId, text: currentUserMessage, origin: originOf(ctx) });
  }, options);

  api.on("before_model_resolve", async ({ prompt, attachments = [] }, ctx) => {
    const images = attachments.filter((attachment) => attachment.kind === "image").length;
    const models = roster(api.config, ctx);
    const reply = await tell(ctx, "route", { id: ctx.runId, prompt, images, model: ctx.modelId, models });
    // OpenClaw would pass an unknown model on to the provider.
    const chosen = models.find(({ provider, model }) => model === reply.model && provider === reply.provider);
    return chosen && { providerOverride: chosen.provider, modelOverride: chosen.model };
  }, options);

  /** @type {{runId?: string, seconds?: number}} */
  let ended = {};
  api.on("agent_end", ({ durationMs }, { runId }) => {
    ended = { runId, seconds: durationMs && durationMs / 1000 };
  });
  api.on("llm_output", ({ model, usage }, ctx) => {
    const seconds = ended.runId === ctx.runId ? ended.seconds : undefined;
    return usage && tell(ctx, "usage", { model, seconds, ...usageOf([usage]) });
  });
}

/**
 * OpenClaw's most telling word for who wrote a prompt. A subagent's task has the trigger "user" too.
 * @param {Context} ctx
 */
function originOf({ trigger = "user", sessionKey = "", inputProvenance }) {
  if (sessionKey.includes(":subagent:")) return "subagent";
  return trigger === "user" ? inputProvenance?.kind : trigger;
}

/**
 * The key of the session that started this one, or that it was forked from.
 * subagent_spawned names it too, but may come after the child's first call, and says nothing of forks.
 * @param {OpenClaw} api
 * @param {Context} ctx
 */
function parentOf(api, { agentId, sessionKey }) {
  try {
    const entry = sessionKey ? api.runtime?.agent?.session?.getSessionEntry({ agentId, sessionKey }) : undefined;
    return entry?.spawnedBy ?? entry?.forkSource?.sessionKey;
  } catch {
    return sessionKey?.includes(":subagent:") ? "unreadable" : undefined; // no session has that key, so taint is incomplete
  }
}

/**
 * The configured models that this agent may use.
 * @param {OpenClaw["config"]} config
 * @param {Context} ctx
 */
function roster({ models, agents }, { agentId = "" }) {
  const allow = agents?.entries?.[agentId]?.modelPolicy?.allow ?? agents?.defaults?.modelPolicy?.allow ?? [];
  /** @param {string} name */
  const allowed = (name) => allow.length === 0 || allow.some((entry) =>
    entry.endsWith("*") ? name.startsWith(entry.slice(0, -1)) : entry === name || entry === agents?.defaults?.models?.[name]?.alias);
  return Object.entries(models?.providers ?? {}).flatMap(([provider, { models: listed = [] }]) =>
    listed.filter((model) => allowed(`${provider}/${model.id}`)).map((model) => candidate(provider, model)));
}

/**
 * @param {OpenClaw} api
 * @param {Tell} tell
 */
function governCalls(api, tell) {
  /** Calls that were stopped, until after_tool_call reports them as failed. @type {Set<string>} */
  const stopped = new Set();

  api.on("before_tool_call", async ({ toolName, toolKind, toolCallId, params }, ctx) => {
    if (toolName === WRAPPER) return undefined;
    // Code Mode's exec shares the shell tool's name, but holds JavaScript. The calls that it makes come here too.
    const [tool, input] = toolKind === CODE_MODE ? [CODE_MODE, { code: params.code || params.command }] : [toolName, params];
    const id = callID(toolCallId, ctx);
    const reply = await tell(ctx, "call", { id, tool, input });
    if (reply.action !== "block" && reply.action !== "ask") return undefined;
    stopped.add(id);
    if (reply.action === "block") return { block: true, blockReason: reply.reason };
    return {
      requireApproval: {
        title: shorten(printable(`Allow ${tool}?`), 80),
        description: shorten(`${shorten(printable(reply.reason ?? ""), 300)}\n\n${describeCall(tool, input)}`, 512),
        allowedDecisions: ["allow-once", "deny"], // OpenClaw does not remember "always"
        timeoutMs: reply.ask_timeout_ms,
        /** @param {string} resolution */
        async onResolution(resolution) {
          const approve = APPROVES.get(resolution);
          if (approve) stopped.delete(id);
          if (approve !== undefined) await tell(ctx, "answer", { id, approve });
        },
      },
    };
  }, options);

  api.registerAgentToolResultMiddleware(({ toolCallId, result, isError }, ctx) => orWithhold("openclaw", sessionOf(ctx), async () => {
    const reply = await tell(ctx, "result", outcome(callID(toolCallId, ctx), result, isError));
    const revised = revise(result, reply);
    return revised && { result: { ...result, ...revised } };
  }, (result) => ({ result })), { runtimes: ["openclaw"] });

  // Middleware sees only the wrapper's result, which it can mask but not join to a call.
  api.on("after_tool_call", async ({ toolCallId, result, error }, ctx) => {
    const id = callID(toolCallId, ctx);
    if (!stopped.delete(id) && toolCallId?.startsWith(INNER)) await tell(ctx, "result", outcome(id, result, Boolean(error)));
  });
}

/**
 * Some providers number their calls from one in every run.
 * @param {string | undefined} toolCallId
 * @param {Context} ctx
 */
function callID(toolCallId, { runId = "" }) {
  return toolCallId ? `${runId.slice(-8)}/${toolCallId}` : crypto.randomUUID();
}

/**
 * @param {string} id
 * @param {Result | undefined} result
 * @param {boolean} failed OpenClaw does not count a command's non-zero exit
 */
function outcome(id, result, failed) {
  return { id, output: textOf(result?.content), error: failed || Boolean(result?.details?.exitCode) || result?.details?.status === "error" };
}

/**
 * @param {string} text
 * @param {number} limit
 */
function shorten(text, limit) {
  return text.length <= limit ? text : `${text.slice(0, limit - 1).toWellFormed()}…`;
}
