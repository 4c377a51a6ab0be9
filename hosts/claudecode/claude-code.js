// The Claude Code mod: what command hooks cannot do. Mods can be switched off remotely, so no verdict depends on it.
// Claude Code skips a handler that throws.
import { deliver } from "./common.js";

/** @import { Reply } from "./common.js" */
/** @import { ClaudeEngine as Engine, ClaudeOn as On } from "./hosts.js" */

/**
 * @param {Engine} $
 * @param {string} type
 * @param {object} fields
 * @returns {Promise<Reply>}
 */
async function tell($, type, fields) {
  const reply = await deliver("claude-code", { type, session: await $.session.id(), cwd: await $.session.cwd(), ...fields }, {
    read: (path) => $.fs.read(path),
    async post({ socket, path, headers, timeout_ms }, body) {
      const { ok, text } = await $.http.fetch(`http://localhost${path}`, { socketPath: socket, method: "POST", headers, body, timeoutMs: timeout_ms });
      if (!ok) throw new Error(text);
      return text;
    },
    run: async (command, stdin, timeoutMs) => (await $.process.run(command, { stdin, timeoutMs })).stdout,
  });
  if (reply.warning) $.ui.log(reply.warning);
  return reply;
}

/** @param {On} on */
export function register(on) {
  /** The main agent's turn. Subagents keep the models that they were given. @type {{id?: string, model?: string, spent?: number}} */
  let turn = {};

  on("turn.start", async ($, event, next) => {
    if (event.agentId) return next(event);
    const { cost, context } = await $.session.usage();
    // Staying on the last turn's model is what keeps the prompt cache.
    const current = turn.model ?? (await $.session.model());
    const reply = await tell($, "route", { id: event.turnId, prompt: event.text, model: current, context_tokens: context?.tokens });
    turn = { id: event.turnId, model: (reply.provider ?? "anthropic") === "anthropic" ? reply.model : undefined, spent: cost?.usd };
    return next(event);
  });

  on("turn.step", async function* (_, event, next) {
    return yield* next(event.turnId === turn.id && turn.model ? { ...event, model: turn.model } : event);
  });

  on("turn.complete", async ($, event, next) => {
    if (event.turnId !== turn.id || !event.usage) return next(event);
    const { cost } = await $.session.usage();
    await tell($, "usage", {
      model: turn.model ?? event.usage.model,
      usd: Math.max(0, (cost?.usd ?? 0) - (turn.spent ?? 0)),
      seconds: event.durationMs / 1000,
      input_tokens: event.usage.input_tokens,
      output_tokens: event.usage.output_tokens,
      cache_read: event.usage.cache_read_input_tokens,
      cache_write: event.usage.cache_creation_input_tokens,
    });
    return next(event);
  });

  // Masks a failed command's output. Other tools are left alone, since wrapping one stops it from moving to the background.
  on("tool.run", { tool: "Bash" }, async ($, event, next) => {
    const result = await next(event);
    if (!result.isError) return result;
    const { output } = await tell($, "result", { id: event.tool_use_id, output: result.text, error: true });
    return output === undefined ? result : { deny: output };
  });
}
