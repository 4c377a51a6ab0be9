// The pi extension.
import { randomUUID } from "node:crypto";
import { closeSync, openSync, readSync } from "node:fs";
import { basename } from "node:path";
import { orWithhold, send } from "./client.js";
import { activateTools, chooseSkills, keepResults } from "./context.js";
import { candidate, describeCall, printable, revise, textOf, usageOf } from "./messages.js";

/** @import { Reply } from "./common.js" */
/** @import { Pi, PiContext as Context, PiPrompt as Prompt } from "./hosts.js" */

const YES = "Yes, run it";
const NO = "No";

/** @param {Pi} pi */
export default function (pi) {
  if (!claim(pi)) return;

  // Unlike before_agent_start, this also hears what the user types while the agent works.
  pi.on("input", async (event, ctx) => {
    await tell(ctx, "user", { text: event.text, origin: event.source });
  });

  // An extension's own kind of message reaches the model, but is no input.
  pi.on("message_end", async ({ message: { role, content } }, ctx) => {
    if (role === "custom") await tell(ctx, "user", { text: typeof content === "string" ? content : textOf(content), origin: role });
  });

  /** @type {Set<string>} */
  const skills = new Set();
  pi.on("before_agent_start", async (event, ctx) => {
    if (event.prompt !== undefined) await Promise.all([route(pi, event, ctx), activateTools(pi, tell, event, ctx), chooseSkills(skills, tell, event, ctx)]);
  });

  keepResults(pi, tell);

  pi.on("tool_call", async ({ toolCallId: id, toolName: tool, input }, ctx) => {
    const reply = await tell(ctx, "call", { id, tool, input });
    if (reply.action === "block") return { block: true, reason: reply.reason };
    if (reply.action !== "ask") return undefined;
    const approve = await ask(ctx, describeCall(tool, input), reply);
    if (approve !== undefined) await tell(ctx, "answer", { id, approve });
    if (approve) return undefined;
    return { block: true, reason: `${reply.reason} ${approve === false ? "The user said no." : "It needs the user's approval, and nobody gave one."}` };
  });

  // Blocked calls never come here, so they are not taken for failures.
  pi.on("tool_result", (event, ctx) => orWithhold("pi", ctx.sessionManager.getSessionId(), async () => {
    const reply = await tell(ctx, "result", { id: event.toolCallId, output: textOf(event.content), error: event.isError });
    const revised = revise(event, reply);
    // Left out, the structured copy is dropped, which is right only if it holds a secret.
    return revised && reply.output === undefined ? { ...revised, structuredContent: event.structuredContent } : revised;
  }, (result) => result));

  pi.on("agent_end", async ({ messages }, ctx) => {
    const replies = messages.filter((message) => message.role === "assistant");
    if (replies.length === 0) return;
    await tell(ctx, "usage", {
      model: replies[replies.length - 1].model,
      seconds: replies.reduce((total, reply) => total + (reply.durationMs ?? 0), 0) / 1000,
      ...usageOf(replies.map((reply) => reply.usage ?? {})),
    });
  });

  pi.on("session_compact", async (_, ctx) => {
    await tell(ctx, "usage", { after_compaction: true });
  });

  // A session with a file can be resumed, and must then still have its taint.
  pi.on("session_shutdown", async ({ reason }, ctx) => {
    if (reason !== "reload" && !ctx.sessionManager.getSessionFile()) await tell(ctx, "end", {});
  });
}

/**
 * Whether this copy is to govern. pi loads both the user's and a project's, and the first to load does.
 * @param {Pi} pi
 */
function claim({ events }) {
  const mine = { copy: import.meta.url, taken: false };
  events?.emit("bdsl:claim", mine);
  if (!mine.taken) events?.on("bdsl:claim", (other) => (other.taken ||= other.copy !== mine.copy));
  return !mine.taken;
}

/**
 * @param {Context} ctx
 * @param {string} type
 * @param {object} fields
 */
function tell(ctx, type, fields) {
  const event = { type, session: ctx.sessionManager.getSessionId(), parent: parentOf(ctx), cwd: ctx.cwd, ...fields };
  return send("pi", event, (warning) => (ctx.hasUI ? ctx.ui.notify(warning, "warning") : console.error(warning)));
}

/**
 * The id of the session that this one was forked from. pi names its file, whose first line has the id.
 * @param {Context} ctx
 * @returns {string | undefined}
 */
function parentOf(ctx) {
  const path = ctx.sessionManager.getHeader?.()?.parentSession;
  if (!path) return undefined;
  try {
    const file = openSync(path, "r");
    const start = Buffer.alloc(16_384);
    try {
      readSync(file, start);
    } finally {
      closeSync(file);
    }
    return JSON.parse(start.toString("utf8", 0, start.indexOf("\n"))).id ?? path;
  } catch {
    // The file may be deleted, or not yet written. Its name is TIME_ID.jsonl, unless the user chose it.
    return basename(path, ".jsonl").replace(/^[^_]*_/, "");
  }
}

/**
 * The person's answer, if there was one. ui.confirm would not do: it says "no" for a timeout too.
 * @param {Context} ctx
 * @param {string} call
 * @param {Reply} reply
 */
async function ask(ctx, call, reply) {
  if (!ctx.hasUI) return undefined;
  // No comes first, so that an Enter meant for the editor approves nothing.
  const choice = await ctx.ui.select(`${printable(reply.reason ?? "")}\n\n${call}`, [NO, YES], { timeout: reply.ask_timeout_ms, signal: ctx.signal });
  return choice === YES || choice === NO ? choice === YES : undefined;
}

/**
 * @param {Pi} pi
 * @param {Prompt} event
 * @param {Context} ctx
 */
async function route(pi, { prompt, images }, ctx) {
  // A virtual model is a router that the user chose.
  if (ctx.model?.api === "pi-virtual") return;
  const shortlist = ctx.scopedModels?.map((scoped) => scoped.model) ?? [];
  const models = (shortlist.length > 0 ? shortlist : ctx.modelRegistry.getAvailable()).filter((model) => model.api !== "pi-virtual");
  const reply = await tell(ctx, "route", {
    id: randomUUID(),
    prompt,
    images: images?.length,
    model: ctx.model?.id,
    context_tokens: ctx.getContextUsage()?.tokens ?? undefined,
    models: models.map((model) => candidate(model.provider, model)),
  });
  const chosen = models.find((model) => model.id === reply.model && model.provider === reply.provider);
  if (chosen && (chosen.id !== ctx.model?.id || chosen.provider !== ctx.model.provider)) await pi.setModel(chosen);
}
