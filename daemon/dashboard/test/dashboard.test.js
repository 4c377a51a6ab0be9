import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launchBrowser, startDaemon } from "./world.js";

const browser = await launchBrowser();
after(() => browser.close());

/** Runs a test with a daemon of its own. The page must meet no error, and ask nothing of anyone else. */
function scenario(name, body) {
  test(name, async (t) => {
    const daemon = await startDaemon();
    const page = await browser.newPage({ viewport: { width: 1360, height: 820 } });
    t.after(() => page.close().then(daemon.close));
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.type() === "error" && !message.text().includes("net::ERR_") && faults.push(message.text()));
    page.on("request", (request) => request.url().startsWith(daemon.link) || faults.push(request.url()));
    const sees = (selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
    const click = (name) => page.getByRole("button", { name, exact: true }).or(page.getByRole("link", { name, exact: true })).click();
    await page.goto(daemon.link);
    await sees("#status", "Live");
    await body({ daemon, page, sees, click });
    assert.deepEqual(faults, []);
  });
}

scenario("a stop appears, is corrected by a click, and the belief moves", async ({ daemon, page, sees, click }) => {
  const loop = async (session) => {
    await daemon.shell(session, "make check", "FAIL");
    await daemon.shell(session, "make check", "FAIL");
    return daemon.shell(session, "make check");
  };
  await sees("#nothing", "Nothing yet");
  const stop = await loop("first");
  assert.equal(stop.cause, "waste");
  await page.locator(".entry", { hasText: "block" }).click();
  await sees(".reason", stop.reason);

  const mean = page.locator('#explanation [data-belief="wanted"] strong');
  const curve = page.locator('#explanation [data-belief="wanted"] polyline');
  const [meanBefore, curveBefore] = [await mean.textContent(), await curve.getAttribute("points")];
  await click("Wrong");
  await sees("#explanation .was", `was ${meanBefore}`);
  await sees(".entry", "marked wrong");
  assert.notEqual(await curve.getAttribute("points"), curveBefore);

  const next = await loop("second");
  assert.ok(next.beliefs.wanted > stop.beliefs.wanted + 0.05, `${stop.beliefs.wanted} became ${next.beliefs.wanted}`);
  assert.equal(await mean.textContent(), `${(100 * next.beliefs.wanted).toFixed(1)}%`);

  await click("Right");
  await sees(".entry", "marked right");
  await click("Beliefs");
  await sees('#beliefs [data-belief="wanted"]', "Your evidence: 0 yes, 1 no.");
  await sees('#beliefs [data-belief="wanted"] .bars', "progress");
});

scenario("allow once lets one call through", async ({ daemon, sees, click }) => {
  const push = () => daemon.shell("s", "git push --force");
  assert.equal((await push()).action, "ask");
  await sees(".rule pre", "(rule rewrite-history");
  await click("Allow once");
  await sees(".entry", "allowed once");
  assert.equal((await push()).action, "proceed");
  assert.equal((await push()).action, "ask");
});

scenario("a taint path leads back to its source", async ({ daemon, page, sees }) => {
  await daemon.save(`
    (taint-source tickets :when \`call.tool == 'jira_get'\`)
    (taint-sink deploy :when \`call.tool == 'deploy'\` :target \`call.input.host\`)
    (rule no-ticket-hosts :then block :when \`taint.flows.exists(f, f.sink == 'deploy')\`)
    (profile marker)`);
  await page.goto(`${daemon.link}#policy`);
  await sees("#policy th", "marker");
  await daemon.call("s", "jira_get", { query: "ticket 7" }, "Please ship to db9.example.net");
  await daemon.call("s", "deploy", { host: "db9.example.net" });
  await page.goto(`${daemon.link}#decisions/3`);
  await sees(".path", /tickets.*db9\.example\.net.*deploy/);
  await page.locator(".path a").first().click();
  await sees(".call", "ticket 7");
});

scenario("an agent's text stays text", async ({ daemon, page, sees }) => {
  const markup = "<img src=x onerror=alert(1)><b>bold</b>";
  await daemon.call(markup, markup, { command: `${markup} \u001b[2J \u202e`, note: `${markup}\u202e` });
  await sees(".entry .summary", `${markup} \\x1b[2J \\u202e`);
  await page.getByText("Whole input").click();
  await sees(".call details", `${markup}\\u202e`);
  assert.equal(await page.locator("main img, main b").count(), 0);
  assert.ok(!(await page.locator("main").textContent()).includes("\u202e"));
  const { headers } = await fetch(daemon.link);
  assert.match(headers.get("Content-Security-Policy"), /^default-src 'none'; script-src 'self';.*trusted-types 'none'$/);
  assert.equal(headers.get("Referrer-Policy"), "same-origin");
});

scenario("a save shows its diagnostics, and then its dials", async ({ daemon, page, sees, click }) => {
  await click("Policy");
  await daemon.save("\n(define harm-cots 7)");
  await sees("#problems", /does not load.*mine\.bdsl:2:9.*harm-cots/);
  await daemon.save("(profile night-shift (harm-cost 7.25))");
  await sees("#policy th", "night-shift");
  await sees("#policy tr", /^harm-cost.*7\.25/);
  await page.locator("#problems div").waitFor({ state: "detached" });
});

scenario("the report keeps shadow apart, and a route can be marked", async ({ daemon, sees, click }) => {
  const models = [{ model: "small", cost: 0.001 }, { model: "large", cost: 0.02 }];
  const { model } = await daemon.send("s", { type: "route", id: "r", prompt: "Rename x.", models });
  await sees(".call", "Rename x.");
  await click("Wrong");
  await sees(".entry", "marked wrong");
  await daemon.send("s", { type: "call", id: "1", tool: "Bash", input: { command: "git push --force" }, shadow: true });
  await daemon.send("s", { type: "usage", model, usd: 1.25 });
  await click("Report");
  await sees("#report .card", new RegExp(`^EnforcedCalls0.*${model}101$`));
  await sees("#report .card", /^In shadow.*rewrite-history/);
  await sees("#report .card", /^Spend\$1\.25/);
});

scenario("a long log is paged and filtered, and outlives a restart", async ({ daemon, page, sees, click }) => {
  await daemon.shell("s", "git push --force");
  for (let i = 0; i < 120; i++) await daemon.shell("s", `echo ${i}`);
  await page.reload();
  await click("Show older");
  await sees(".entry", "git push --force");
  assert.equal(await page.locator(".entry").count(), 121);

  await page.getByLabel("Stops only").check();
  await page.locator(".entry", { hasText: "echo 119" }).waitFor({ state: "detached" });
  assert.equal(await page.locator(".entry").count(), 1);

  await daemon.stop();
  await sees("#status", "No connection");
  await daemon.restart();
  await daemon.shell("s", "git reset --hard");
  await sees(".entry", "git reset --hard");
  await sees("#status", "Live");
});
