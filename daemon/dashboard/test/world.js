// A daemon in a scratch folder, and a headless Chromium to look at it with.

/* global process */
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { chromium } from "playwright-core";

export function launchBrowser() {
  const executablePath = process.env.CHROMIUM || execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  const args = ["--disable-gpu", "--disable-lcd-text", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync"];
  return chromium.launch({ executablePath, args });
}

/** Starts the binary that BDSL names. @param {{ flags?: string[], managed?: string }} [options] */
export async function startDaemon({ flags = [], managed = "" } = {}) {
  const home = await mkdtemp(join(tmpdir(), "bdsl-dashboard-"));
  const [policy, state] = [join(home, "policy"), join(home, "state")];
  const env = { HOME: home, BDSL_MANAGED: join(home, "managed") };
  await Promise.all([mkdir(policy), mkdir(env.BDSL_MANAGED)]);
  if (managed) await writeFile(join(env.BDSL_MANAGED, "company.bdsl"), managed);

  /** @param {string} address */
  async function serve(address) {
    const started = spawn(process.env.BDSL, ["serve", "--policy", policy, "--state", state, "--listen", address, ...flags], { env });
    let log = "";
    started.stderr.on("data", (text) => (log += text));
    await new Promise((resolve, reject) => {
      started.stdout.once("data", resolve); // its greeting
      started.once("error", reject).once("exit", () => reject(new Error(`the daemon ended: ${log}`)));
    });
    return started;
  }

  let child = await serve("127.0.0.1:0");
  const [address, token] = await Promise.all(["address", "token"].map(async (name) => (await readFile(join(state, name), "utf8")).trim()));
  const link = `http://${address}/t/${token}/`;
  let calls = 0;

  /** @param {string} session @param {object} event */
  async function send(session, event) {
    const body = JSON.stringify({ session, cwd: "/home/dev/shop", home: "/home/dev", host: "claude-code", ...event });
    const response = await fetch(`${link}v1/events`, { method: "POST", body });
    if (!response.ok) throw new Error(await response.text());
    return response.json();
  }

  /** Asks about a call, which is never run. @param {string} session @param {string} tool @param {object} input @param {string} [output] */
  async function call(session, tool, input, output) {
    const id = `call-${++calls}`;
    const reply = await send(session, { type: "call", id, tool, input });
    if (output) await send(session, { type: "result", id, output });
    return { id, ...reply };
  }

  async function stop() {
    if (child.exitCode === null) await Promise.all([once(child, "exit"), child.kill()]);
  }

  return {
    home, policy, state, link, send, call, stop,
    /** @param {string} session @param {string} command @param {string} [output] */
    shell: (session, command, output) => call(session, "Bash", { command }, output),
    /** @param {string} text @param {string} [name] */
    save: (text, name = "mine.bdsl") => mkdir(dirname(join(policy, name)), { recursive: true }).then(() => writeFile(join(policy, name), text)),
    restart: async () => (child = await serve(address)),
    close: () => stop().then(() => rm(home, { recursive: true })),
  };
}
