// The policy's say in what pi's model reads: tools, skills, and the results that outlast a compaction.
// Each is a named decision. Without it, or in an outage, nothing is ranked and pi does as it would have.
import { textOf } from "./messages.js";

/** @import { Reply } from "./common.js" */
/** @import { Pi, PiContext as Context, PiMessage as Message, PiPrompt as Prompt } from "./hosts.js" */
/** @typedef {(ctx: Context, type: string, fields: object) => Promise<Reply>} Tell */

/**
 * Puts items to a decision. They come back with its actions, best first.
 * @template Item
 * @param {Tell} tell
 * @param {Context} ctx
 * @param {string} decision
 * @param {Item[]} items
 * @param {(item: Item) => object} describe
 */
async function rank(tell, ctx, decision, items, describe) {
  if (items.length === 0) return [];
  const { ranked = [] } = await tell(ctx, "decide", { decision, input: items.map(describe) });
  return ranked.map(({ index, action }) => ({ item: items[index], action }));
}

/**
 * Switches on the inactive tools that rank-tools picks.
 * @param {Pi} pi
 * @param {Tell} tell
 * @param {Prompt} event
 * @param {Context} ctx
 */
export async function activateTools(pi, tell, { prompt }, ctx) {
  const active = pi.getActiveTools();
  const inactive = pi.getAllTools().filter((tool) => !active.includes(tool.name) && tool.exposure !== "hidden");
  const ranked = await rank(tell, ctx, "rank-tools", inactive, ({ name, description }) => ({ prompt, name, description }));
  const wanted = ranked.filter(({ action }) => action === "activate").map(({ item }) => item.name);
  if (wanted.length > 0) pi.setActiveTools([...active, ...wanted]);
}

/**
 * Leaves the skills that rank-skills skips out of the system prompt. One that it has picked stays, as a tool does.
 * @param {Set<string>} picked the names so far, to which it adds
 * @param {Tell} tell
 * @param {Prompt} event
 * @param {Context} ctx
 */
export async function chooseSkills(picked, tell, { prompt, systemPromptOptions: options }, ctx) {
  if (!options?.skills) return;
  const waiting = options.skills.filter((skill) => !picked.has(skill.name) && !skill.disableModelInvocation);
  const ranked = await rank(tell, ctx, "rank-skills", waiting, ({ name, description }) => ({ prompt, name, description }));
  for (const { item, action } of ranked) {
    if (action === "activate") picked.add(item.name);
    else options.skills = options.skills.filter((skill) => skill !== item);
  }
}

/** The type of the session entry that follows a compaction, and holds what was kept. */
const KEPT = "bdsl-kept";

/** The most of the context window that kept results may fill, so that compacting still makes room. */
const KEPT_SHARE = 0.1;

/**
 * Has the results that the keep decision picks follow a compaction's summary, word for word. They stay the results
 * of their calls: in a summary or an extension's message, their text would reach the model as the user's.
 * @param {Pi} pi
 * @param {Tell} tell
 */
export function keepResults(pi, tell) {
  /** @type {Message[]} */
  let chosen = [];

  pi.on("session_before_compact", async ({ preparation: { messagesToSummarize, turnPrefixMessages } }, ctx) => {
    const leaving = [...kept(ctx), ...messagesToSummarize, ...turnPrefixMessages];
    const history = ctx.sessionManager.getBranch().flatMap((entry) => entry.message ?? []);
    const replies = history.filter((message) => message.role === "assistant");
    const ranked = await rank(tell, ctx, "keep", exchanges(leaving), (exchange) => describeResult(exchange, replies));
    let room = KEPT_SHARE * (ctx.model?.contextWindow ?? 0);
    const fitting = ranked.flatMap(({ item, action }) => {
      if (action !== "keep" || item.tokens > room) return [];
      room -= item.tokens;
      return item;
    });
    chosen = only(fitting, leaving);
  });

  pi.on("session_compact", () => {
    if (chosen.length > 0) pi.appendEntry(KEPT, chosen);
    chosen = [];
  });

  pi.on("context", ({ messages }, ctx) => {
    const after = messages.findIndex((message) => message.role === "compactionSummary") + 1;
    const restored = after > 0 ? kept(ctx) : [];
    return restored.length > 0 ? { messages: messages.toSpliced(after, 0, ...structuredClone(restored)) } : undefined;
  });
}

/**
 * What the latest compaction kept.
 * @param {Context} ctx
 * @returns {Message[]}
 */
function kept(ctx) {
  const latest = ctx.sessionManager.getBranch().findLast((entry) => entry.type === "compaction" || entry.customType === KEPT);
  return latest?.data ?? [];
}

/** @typedef {{call: Message["content"][number], result: Message, tokens: number}} Exchange */

/**
 * The results that are all text, each with its call.
 * @param {Message[]} messages
 */
function exchanges(messages) {
  /** @type {Message | undefined} */
  let reply;
  return messages.flatMap((result) => {
    if (result.role === "assistant") reply = result;
    const call = result.role === "toolResult" && reply?.content.find((block) => block.type === "toolCall" && block.id === result.toolCallId);
    if (!call || result.content.some((block) => block.type !== "text")) return [];
    const thinking = reply?.content.map((block) => block.thinking ?? "").join("");
    return { call, result, tokens: Math.ceil(`${thinking}${JSON.stringify(call.arguments)}${textOf(result.content)}`.length / 4) };
  });
}

/**
 * The keep decision's input. A result is superseded when its call is repeated, or its file is changed.
 * @param {Exchange} exchange
 * @param {Message[]} replies all the model's, in order
 */
function describeResult({ call, result, tokens }, replies) {
  const later = replies.filter((reply) => reply.timestamp > result.timestamp);
  const path = call.arguments?.path;
  const superseded = later.some((reply) => reply.content.some((other) =>
    (other.name === call.name && JSON.stringify(other.arguments) === JSON.stringify(call.arguments)) ||
    ((other.name === "write" || other.name === "edit") && path !== undefined && other.arguments?.path === path)));
  return { tool: call.name, tokens, turns_ago: later.length, error: Boolean(result.isError), superseded };
}

/**
 * Cuts a conversation down to some exchanges. Providers refuse a call that has lost the thinking before it.
 * @param {Exchange[]} wanted
 * @param {Message[]} messages
 * @returns {Message[]}
 */
function only(wanted, messages) {
  const parts = new Set(wanted.flatMap(({ call, result }) => [call, result]));
  return messages.flatMap((message) => {
    if (parts.has(message)) return { ...message, details: undefined };
    if (message.role !== "assistant" || !message.content.some((block) => parts.has(block))) return [];
    return { ...message, content: message.content.filter((block) => parts.has(block) || block.type === "thinking") };
  });
}
