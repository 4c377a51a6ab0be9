// Sends calls through an installed client, and prints each verdict and how many hooks have been run by then.
// Usage: node converse.js FOLDER STEP...
// A step is a command to put to the policy, a signal for the daemon, "!" and a command to run, or "time".
import childProcess from "node:child_process";
import { readFileSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { pathToFileURL } from "node:url";

const [folder, ...steps] = process.argv.slice(2);
const { execFile, execSync } = childProcess;
let hooks = 0;
childProcess.execFile = (...args) => (hooks++, execFile(...args));
syncBuiltinESMExports();
const { send } = await import(pathToFileURL(`${folder}/client.js`).href);
const { state } = await import(pathToFileURL(`${folder}/installed.js`).href);
const call = (command, session = "s") => send("pi", { type: "call", session, id: crypto.randomUUID(), tool: "bash", input: { command } }, console.error);

let daemon;
for (const step of steps) {
  if (step.startsWith("SIG")) {
    if (step !== "SIGCONT") {
      const headers = { Authorization: `Bearer ${readFileSync(`${state}/token`, "utf8").trim()}` };
      daemon = (await (await fetch(`http://${readFileSync(`${state}/address`, "utf8").trim()}/v1/status`, { headers })).json()).pid;
    }
    process.kill(daemon, step);
    // One thread takes the signal, and until it runs the others go on answering.
    while (step === "SIGSTOP" && !execSync(`ps -o stat= -p ${daemon}`).includes("T"));
  } else if (step.startsWith("!")) {
    execSync(step.slice(1));
  } else if (step === "time") {
    const times = [];
    for (let i = 0; i < 500; i++) {
      const start = performance.now();
      await call(`ls src/${i}`, `timed-${i % 20}`);
      times.push(performance.now() - start);
    }
    times.sort((a, b) => a - b);
    console.log(`p50 ${times[250].toFixed(2)} ms, p99 ${times[495].toFixed(2)} ms, ${hooks} hooks`);
  } else {
    const { action = "nothing", reason = "" } = await call(step);
    console.log(`${hooks} ${action} ${reason}`.trim());
  }
}
