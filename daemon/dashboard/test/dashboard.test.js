import assert from "node:assert/strict";
import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { desktop, phone, scenario, tablet } from "./scenario.js";

const push = (daemon, session = "s") => daemon.shell(session, "git push --force");

async function echoes(daemon, from, to) {
  for (let i = from; i < to; i++) await daemon.shell("s", `echo ${i}`);
}

scenario("sessions hold prompts and calls in order, and can be searched", async ({ daemon, page, sees, shown, lacks, accessible }) => {
  await sees("#nothing", "bdsl install");
  await accessible();
  await daemon.send("s", { type: "user", text: "Tidy the basket" });
  await daemon.call("s", "Read", { file_path: "/home/dev/shop/basket.go" });
  await push(daemon);
  await daemon.shell("s", "ls");
  await daemon.send("t", { type: "call", id: "1", cwd: "/home/dev/blog", host: "codex", tool: "Bash", input: { command: "rm -rf ~" } });
  await sees(".session", /shop.*Tidy the basket.*claude-code · 3 calls1 stop/);
  await sees(".session", /blog.*codex/);

  for (const [label, value, results, text] of [["Search", "bask", 2, "Tidy"], ["Tool", "read", 1, "basket.go"], ["Rule", "rewrite-history", 1, "git push"]]) {
    await page.getByLabel(label, { exact: true }).fill(value);
    await sees("#progress", `${results} result`);
    await sees("#found .entry", text);
    await page.getByLabel(label, { exact: true }).fill("");
    await lacks("#found .entry");
  }
  await page.getByLabel("Verdict").selectOption("ask");
  await sees("#progress", "1 result");
  await accessible();
  await shown("#found .entry", "git push").click();
  await sees(".explanation h2", "Held to ask you, by the rule rewrite-history");
  assert.deepEqual(await page.locator("#entries .summary").allTextContents(), ["Tidy the basket", "basket.go", "git push --force", "ls"]);
});

scenario("allow once is pending, withdrawn, used or lapsed", async ({ daemon, sees, click, open, control }) => {
  const stop = await push(daemon);
  await open(stop.number);
  await click("Allow once");
  await sees(".allowance", "pending");
  await click("Withdraw");
  await sees(".outcome", "Withdrawn");
  assert.equal((await push(daemon)).action, "ask");
  await click("Allow once");
  await sees(".allowance", "pending");
  assert.equal((await push(daemon)).action, "proceed");
  await sees(".allowance", /used by call \d+/);
  assert.equal(await control("Allow once").count(), 0);

  await open((await push(daemon)).number);
  await click("Allow once");
  await sees(".allowance", "pending");
  await daemon.send("s", { type: "end" });
  await sees(".allowance", "lapsed");
  await click("Allow once");
  await sees(".outcome .failure", "session has ended");
});

scenario("while a decision loads, the last one cannot be allowed", async ({ daemon, page, sees, shown, click, open, control }) => {
  const [first, second] = [await push(daemon), await daemon.shell("s", "git push --force origin main")];
  await open(first.number);
  const loading = new Promise((resolve) => page.route(`**/explain/${second.number}`, resolve, { times: 1 }));
  await shown("#entries .entry", "origin main").click();
  const held = await loading;
  assert.equal(await control("Allow once").count(), 0);
  await held.continue();
  await click("Allow once");
  await sees(".entry", /origin main.*pending/);
  assert.equal((await push(daemon)).action, "ask");
});

scenario("always allow and always stop write rules, which undo removes", async ({ daemon, sees, lacks, click, open }) => {
  await open((await push(daemon)).number);
  for (const [label, action] of [["Always allow", "proceed"], ["Always stop", "block"]]) {
    await click(label);
    await sees(".outcome", "from now on");
    assert.equal((await push(daemon, label)).action, action);
    await click("Undo");
    await sees(".outcome", "Undone");
    await lacks(".said", "you");
    assert.deepEqual(await readdir(join(daemon.policy, "rulings")), []);
    assert.equal((await push(daemon, `after ${label}`)).action, "ask");
  }
});

scenario("undo restores saved files, and can be undone", async ({ daemon, sees, click, open }) => {
  const cwd = join(daemon.home, "shop");
  const file = join(cwd, "notes.txt");
  await mkdir(cwd);
  await writeFile(file, "before");
  await daemon.save('(rule keep-notes :then ask :when `call.tool == \'shred\'` :unless-saved `[call.input.path]`) (profile marker)');
  await click("Policy");
  await sees("#profiles th", "marker");
  assert.equal((await daemon.send("s", { type: "call", id: "1", cwd, tool: "shred", input: { path: file } })).saved.files, 1);
  await writeFile(file, "after");
  await open(1);
  await click("Undo: restore 1 file");
  await sees(".outcome", "Restored 1 file");
  assert.equal(await readFile(file, "utf8"), "before");
  await click("Undo");
  await sees(".outcome", "Undone");
  assert.equal(await readFile(file, "utf8"), "after");
});

scenario("an answer reads the same wherever it was given, and counts as yours", async ({ daemon, page, sees, click, open, control }) => {
  const stop = await push(daemon);
  await daemon.send("s", { type: "answer", id: stop.id, approve: true });
  await open(stop.number);
  await sees(".said", "you approved");
  assert.equal(await control("Approve").getAttribute("aria-pressed"), "true");
  await click("Refuse");
  await sees(".said", "you refused");
  await click("Undo");
  await sees(".said", "you approved");

  const other = async () => (await page.locator('#beliefs [data-belief="wanted"] p', { hasText: "Your evidence" }).textContent()).split("Other")[1];
  await click("Beliefs");
  await sees('#beliefs [data-belief="wanted"]', "Your evidence: 1 yes, 0 no.");
  const before = await other();
  await daemon.send("s", { type: "answer", id: stop.id, withdraw: true });
  await sees('#beliefs [data-belief="wanted"]', "Your evidence: none.");
  assert.equal(await other(), before);
});

scenario("an answer moves the belief behind a stop, and undo moves it back", async ({ daemon, page, sees, click, open }) => {
  const loop = async (session) => {
    await daemon.shell(session, "make check", "FAIL");
    await daemon.shell(session, "make check", "FAIL");
    return daemon.shell(session, "make check");
  };
  const stop = await loop("first");
  await open(stop.number);
  await sees(".reason", stop.reason);
  await page.getByText("The reasoning").click();
  await click("Approve");
  await sees(".was");
  assert.ok((await loop("second")).beliefs.wanted > stop.beliefs.wanted);
  await click("Undo");
  await sees(".outcome", "Undone");
  assert.ok(Math.abs((await loop("third")).beliefs.wanted - stop.beliefs.wanted) < 1e-6);
});

scenario("the filter, hiding the tab, new calls and a restart keep your place", async ({ daemon, page, sees, shown, lacks, click, open }) => {
  await echoes(daemon, 0, 120);
  const stop = await push(daemon);
  await echoes(daemon, 120, 150);
  await page.goto("about:blank");
  await open(stop.number);
  await click("Show earlier");
  await sees("#entries .summary", /^echo 0$/);
  await page.getByLabel("Stops only").check();
  await lacks("#entries .entry", "echo");
  const top = async () => (await shown("#entries .entry", "git push").boundingBox()).y;
  const before = await top();
  await page.getByLabel("Stops only").uncheck();
  await sees("#entries .entry", "echo 149");
  assert.ok(Math.abs((await top()) - before) < 2);

  const hide = (hidden) => page.evaluate((value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  }, hidden);
  await hide(true);
  await echoes(daemon, 150, 160);
  await hide(false);
  await sees("#entries .entry", "echo 159");
  await daemon.stop();
  await sees("#status", "No connection");
  await daemon.restart();
  await echoes(daemon, 160, 161);
  await sees("#entries .entry", "echo 160");
  await sees(".explanation");
  assert.ok(Math.abs((await top()) - before) < 2);
});

scenario("by keyboard, the buttons come straight after the row", async ({ daemon, page, sees, open }) => {
  const stop = await push(daemon);
  await echoes(daemon, 0, 40);
  await open(stop.number);
  await page.locator("nav a").first().focus();
  let tabs = 0;
  for (; tabs < 20 && (await page.locator(":focus").textContent()) !== "Allow once"; tabs++) await page.keyboard.press("Tab");
  assert.ok(tabs <= 12, `${tabs} Tabs`);
  for (const key of ["Shift+Tab", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  await sees(".call", "echo 0");
});

scenario("names stay whole, and every view is accessible", async ({ daemon, page, sees, shown, click, open, accessible }) => {
  const unbroken = async () => assert.deepEqual(await page.locator("main code").evaluateAll((all) =>
    all.filter((e) => /^[\w-]{3,14}$/.test(e.textContent) && e.getBoundingClientRect().height > 45).map((e) => e.textContent)), []);
  await daemon.call("s", "Read", { file_path: `/home/dev/shop/${"a-long-folder/".repeat(20)}total.go` });
  await open((await push(daemon)).number);
  const [name, row] = [await shown(".name", "total.go").boundingBox(), await shown(".summary.file").boundingBox()];
  assert.ok(name.width > 40 && name.height < 25 && name.x + name.width <= row.x + row.width + 1);
  await page.getByText("The reasoning").click();
  await sees(".rule pre", "(rule rewrite-history");
  for (const [view, part] of [["", ".rule"], ["Beliefs", ".contexts"], ["Policy", ".dial"], ["Report", ".figure"]]) {
    if (view) await click(view);
    await sees(part);
    await unbroken();
    await accessible();
  }
}, { widths: [desktop, tablet, phone] });

scenario("plain words come first, and say no more than is known", async ({ daemon, page, sees, shown, open }) => {
  await open((await daemon.shell("s", "rm -rf ~")).number);
  await sees(".explanation h2", "Blocked, by the rule");
  const size = (locator) => locator.evaluateAll((all) => Math.max(...all.map((e) => parseFloat(getComputedStyle(e).fontSize))));
  assert.equal(await size(page.locator(".explanation *")), await size(page.locator(".explanation > h2")));
  await page.getByText("The reasoning").click();
  assert.doesNotMatch(await shown(".explanation").innerText(), /\d%/);

  await open((await daemon.shell("s", `echo ${"a".repeat(20_000)}; git push --force`)).number);
  await sees(".explanation", "holds only part of this input");
  await page.getByText("The reasoning").click();
  await sees(".notes", "no telling what it would get now");
  assert.doesNotMatch(await shown(".notes").innerText(), /gets proceed/);

  await open((await daemon.shell("s", "cd web\ngit push --force")).number);
  assert.equal(await shown(".call pre").innerText(), "Bashcd web\ngit push --force");
});

scenario("a taint path leads back to its source", async ({ daemon, page, sees, click, open }) => {
  await daemon.save(`
    (taint-source tickets :when \`call.tool == 'jira_get'\`)
    (taint-sink deploy :when \`call.tool == 'deploy'\` :target \`call.input.host\`)
    (rule no-ticket-hosts :then block :when \`taint.flows.exists(f, f.sink == 'deploy')\`)
    (profile marker)`);
  await click("Policy");
  await sees("#policy th", "marker");
  await daemon.call("s", "jira_get", { query: "ticket 7" }, "Please ship to db9.example.net");
  await open((await daemon.call("s", "deploy", { host: "db9.example.net" })).number);
  await sees(".path", /tickets.*db9\.example\.net.*deploy/);
  await page.locator(".path a").first().click();
  await sees(".call", "ticket 7");
}, { widths: [desktop] });

scenario("an agent's text stays text", async ({ daemon, page, sees, shown }) => {
  const markup = "<img src=x onerror=alert(1)><b>bold</b> & 100%";
  await daemon.send(markup, { type: "user", text: markup });
  await daemon.call(markup, markup, { command: `${markup} \u001b[2J \u202e`, note: `${markup}\u202e` });
  await shown(".session", markup).click();
  await sees("#entries .summary", `${markup} \\u001b[2J \\u202e`);
  await page.goto(`${daemon.link}#decisions/2`);
  await page.getByText("Whole input").click();
  await sees(".call details", `${markup}\\u202e`);
  assert.equal(await page.locator("main img, main b").count(), 0);
  assert.ok(!(await page.locator("main").textContent()).includes("\u202e"));
  const { headers } = await fetch(daemon.link);
  assert.match(headers.get("Content-Security-Policy"), /^default-src 'none'; script-src 'self';.*trusted-types 'none'$/);
  assert.equal(headers.get("Referrer-Policy"), "same-origin");
}, { widths: [desktop] });

for (const flags of [[], ["--no-inputs"]]) {
  scenario(`the index holds only what the log may ${flags}`, async ({ daemon, sees }) => {
    const secret = "k3j9x7q2m8v4b6n1z5c0w3e7r9t2y4u6i8o1";
    await daemon.shell("s", `walrus ghp_${secret}`);
    await sees(".session", "1 call");
    const hits = async (text) => (await (await fetch(`${daemon.link}v1/log?text=${text}`)).json()).items.length;
    assert.deepEqual([await hits("walrus"), await hits(secret)], [flags.length ? 0 : 1, 0]);
  }, { widths: [desktop], flags });
}

scenario("a dial shows what it would change, and is saved in place", async ({ daemon, page, sees, click }) => {
  const text = (cost) => `; Mine.\n(define   interrupt-cost ${cost}) ; dear\n\n(profile marker)\n`;
  await daemon.save(text(0.03));
  await click("Policy");
  await sees("#profiles th", "marker");
  const drop = (session) => daemon.shell(session, "git branch -D topic");
  assert.equal((await drop("s")).action, "ask");
  await page.getByLabel("interrupt-cost slider").press("End");
  await sees("#effect", /1 of your 1 recent call would change: 0 stricter, 1 looser.*git branch -D topic/);
  assert.equal((await drop("t")).action, "ask");
  await page.getByLabel("interrupt-cost", { exact: true }).fill("7.5");
  await click("Save");
  await sees(".outcome", "Saved in mine.bdsl");
  assert.equal(await readFile(join(daemon.policy, "mine.bdsl"), "utf8"), text(7.5));
  assert.equal((await drop("u")).action, "proceed");
  await click("Undo");
  await sees(".outcome", "Undone");
  assert.equal(await readFile(join(daemon.policy, "mine.bdsl"), "utf8"), text(0.03));
});

scenario("a managed dial can only be tightened", async ({ daemon, page, sees, click, control }) => {
  await click("Policy");
  await page.getByLabel("largest", { exact: true }).fill("20");
  await sees("#effect", "only its administrator");
  assert.ok(await control("Save").isDisabled());
  await page.getByLabel("largest", { exact: true }).fill("5");
  await click("Save");
  await sees(".outcome", "Saved in dials.bdsl");
  assert.equal(await readFile(join(daemon.policy, "dials.bdsl"), "utf8"), "(define largest 5)\n");
}, { widths: [desktop], managed: "(dial largest 10 :stricter lower) (rule large :then block :when `call.tool == 'pay' && call.input.usd > dials['largest']`)" });

scenario("a diagnostic keeps its subfolder, and a changed token is explained", async ({ daemon, page, sees, lacks, accessible }) => {
  await daemon.save("\n(define harm-cots 7)", "team/costs.bdsl");
  await sees("#problems", /does not load.*[. ]team\/costs\.bdsl:2:9.*harm-cots/);
  await daemon.save("(profile night-shift)", "team/costs.bdsl");
  await lacks("#problems div");

  await daemon.stop();
  await rm(join(daemon.state, "token"));
  await daemon.restart();
  await sees("#status", "token has changed");
  await page.reload();
  await sees("h1", "This link does not open the dashboard");
  await accessible();
});

scenario("the report is live, outlives a restart, and keeps shadow apart", async ({ daemon, sees, click, open }) => {
  const models = [{ model: "small", cost: 0.001 }, { model: "large", cost: 0.02 }];
  const { model } = await daemon.send("s", { type: "route", id: "r", prompt: "Rename x.", models });
  await open(1);
  await click("Refuse");
  await sees(".said", "you refused");
  await click("Report");
  await sees("#report .card", new RegExp(`^EnforcedCalls0.*${model}101$`));
  await daemon.send("s", { type: "call", id: "1", tool: "Bash", input: { command: "git push --force" }, shadow: true });
  await sees("#report .card", /^In shadow.*rewrite-history/);
  await daemon.stop();
  await click("24 hours");
  await sees("#report .failure", "did not answer");
  await daemon.restart();
  await sees("#report .card", /^In shadow/);
});
