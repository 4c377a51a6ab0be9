// Translates the shapes that pi and OpenClaw have in common.

/** @import { Reply } from "./common.js" */
/** @typedef {{type: string, text?: string}} Block */
/** @typedef {{content: Block[], details?: any}} Result */
/** @typedef {{input?: number, output?: number, cacheRead?: number, cacheWrite?: number}} Tokens */
/** @typedef {Tokens & {cost?: {total?: number}}} Usage */
/** @typedef {{id: string, cost?: Tokens, contextWindow?: number, input?: string[]}} Model */

/**
 * The text that the model reads of a result.
 * @param {Block[]} [content]
 */
export function textOf(content = []) {
  return content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
}

/**
 * A result with the reply's masked output and advice, or nothing if the reply has neither.
 * @param {Result} result
 * @param {Reply} reply
 * @returns {Result | undefined}
 */
export function revise({ content, details }, { output, advice }) {
  if (output === undefined && !advice) return undefined;
  if (output !== undefined) {
    details = replaceCopies(details, textOf(content), output);
    content = [{ type: "text", text: output }, ...content.filter((block) => block.type !== "text")];
  }
  return { content: advice ? [...content, { type: "text", text: advice }] : content, details };
}

/**
 * Hosts keep copies of the output in a result's details, which reach the transcript.
 * @param {unknown} value
 * @param {string} raw
 * @param {string} masked
 * @returns {unknown}
 */
function replaceCopies(value, raw, masked) {
  if (typeof value === "string") return (raw.includes(value) && !masked.includes(value)) || value.includes(raw) ? masked : value;
  if (Array.isArray(value)) return value.map((item) => replaceCopies(item, raw, masked));
  if (value === null || typeof value !== "object") return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, replaceCopies(item, raw, masked)]));
}

/**
 * Only these fields of a model leave the host, whose records also hold API keys.
 * @param {string} provider
 * @param {Model} model
 */
export function candidate(provider, { id, cost, contextWindow, input }) {
  // Hosts fill in zeros for a price that they do not know.
  const priced = cost && (cost.input || cost.output);
  return {
    provider,
    model: id,
    price: priced ? { input: cost.input, output: cost.output, cache_read: cost.cacheRead, cache_write: cost.cacheWrite } : undefined,
    context_window: contextWindow,
    vision: input?.includes("image"),
  };
}

/**
 * The fields of a usage event, summed over a prompt's requests.
 * @param {Usage[]} requests
 */
export function usageOf(requests) {
  /** @param {(usage: Usage) => number | undefined} part */
  const sum = (part) => requests.reduce((total, usage) => total + (part(usage) ?? 0), 0);
  return {
    usd: sum((usage) => usage.cost?.total),
    input_tokens: sum((usage) => usage.input),
    output_tokens: sum((usage) => usage.output),
    cache_read: sum((usage) => usage.cacheRead),
    cache_write: sum((usage) => usage.cacheWrite),
  };
}

/**
 * A call as a person is asked about it. The agent wrote it, so control characters are spelt out.
 * @param {string} tool
 * @param {unknown} input
 */
export function describeCall(tool, input) {
  return printable(`${tool} ${JSON.stringify(input)}`);
}

/** @param {string} text */
export function printable(text) {
  return text.replace(/[\p{Cc}\p{Cf}]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
}
