// Plays captured payloads to an installed JavaScript adapter, as its host would, and prints what it does.
// Usage: node drive.js HOST ADAPTER STEP...
// A step is a payload's name, then optionally ":" and the hook to give it to, then "=" and the person's answer.
import { execFileSync } from "node:child_process";
import { EventEmitter } from "node:events";
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [host, adapter, ...steps] = process.argv.slice(2);
const load = (name) => JSON.parse(readFileSync(new URL(`${host}/${name}.json`, import.meta.url), "utf8"));
const print = (label) => (value) => console.log(label, JSON.stringify(value));
const secondCopy = process.env.SECOND_COPY ? await import(pathToFileURL(process.env.SECOND_COPY).href) : undefined;
const handlers = {};
const on = (name, ...rest) => (handlers[name] = rest.find((argument) => typeof argument === "function"));

const hosts = {
  pi(module) {
    const { available, active } = load("roster");
    const pi = {
      on,
      events: new EventEmitter(),
      setModel: (model) => print("setModel")(model.id),
      getActiveTools: () => active,
      getAllTools: () => [...active, "grep", "find"].map((name) => ({ name, description: `The ${name} tool.` })),
      setActiveTools: print("setActiveTools"),
    };
    module.default(pi);
    secondCopy?.default({ ...pi, on: print("hooked twice") });
    return (handler, { event, ctx }, answer) => handler(event, {
      cwd: ctx.cwd,
      hasUI: answer !== undefined,
      model: available[0],
      modelRegistry: { getAvailable: () => available },
      sessionManager: {
        getSessionId: () => ctx.sessionId,
        getSessionFile: () => (answer === "unsaved" ? undefined : ctx.sessionFile),
        getHeader: () => ({ parentSession: process.env.PARENT }),
      },
      getContextUsage: () => ({ tokens: 1250 }),
      ui: {
        select(title, choices) {
          print("select")(title);
          return choices.find((choice) => choice.startsWith(answer));
        },
      },
    });
  },

  openclaw(module) {
    module.default.register({
      on,
      registerAgentToolResultMiddleware: (middleware) => on("tool_result_middleware", middleware),
      config: load("roster"),
      runtime: {
        agent: { resolveAgentWorkspaceDir: () => "/home/dev/project", session: { getSessionEntry: () => ({ spawnedBy: process.env.PARENT }) } },
      },
      logger: { warn: console.error },
    });
    return async (handler, { event, ctx }, answer) => {
      const result = await handler(event, ctx);
      await result?.requireApproval?.onResolution(answer);
      return result;
    };
  },

  async opencode(module) {
    const [roster, session] = [load("roster"), load("session")];
    const client = {
      session: { get: async () => ({ data: { ...session, parentID: process.env.PARENT } }), messages: async () => ({ data: [] }) },
      config: { providers: async () => ({ data: roster }) },
      tui: { showToast: async ({ body }) => console.error(body.message) },
    };
    Object.assign(handlers, await module.default({ client, directory: session.directory }));
    return (handler, { input, output }) => handler(input, output).then(() => output, (error) => error.message);
  },

  "claude-code"(module) {
    module.register(on);
    return async (handler, { event, result }) => {
      const $ = {
        session: { id: () => "s1", cwd: () => "/home/dev/project", model: () => "claude-opus-5-6", usage: () => result?.usage ?? { cost: { usd: 0.01 } } },
        process: { run: ([file, ...args], { stdin }) => ({ stdout: execFileSync(file, args, { input: stdin }) }) },
        ui: { log: console.error },
      };
      if (!("index" in event)) return handler($, event, () => (event.tool ? result : undefined));
      return (await handler($, event, async function* (step) { yield step.model; }).next()).value;
    };
  },
};

const play = await hosts[host](await import(pathToFileURL(adapter).href));
for (const step of steps) {
  const [, name, hook = name.split(".")[0], answer] = step.match(/^([^:=]+)(?::([^=]+))?(?:=(.*))?$/);
  print(step)(handlers[hook] ? await play(handlers[hook], load(name), answer) : "not hooked");
}
