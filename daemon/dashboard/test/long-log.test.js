import assert from "node:assert/strict";
import { desktop, phone, scenario } from "./scenario.js";

const [sessions, callsEach, senders] = [1000, 100, 20];

// The store's own tests count the pages that a search reads. This one checks what the page asks for and draws.
scenario("a log of 100,000 decisions is listed and searched a page at a time", async ({ daemon, page, sees, shown, click, accessible }) => {
  await page.goto("about:blank");
  await daemon.shell("oldest", "git push --force needle");
  await Promise.all(Array.from({ length: senders }, async (_, sender) => {
    for (let session = sender; session < sessions; session += senders) {
      for (let i = 0; i < callsEach; i++) await daemon.call(`s${session}`, "Read", { file_path: `/home/dev/shop/part${i}.go` });
    }
  }));
  await page.goto(daemon.link);
  await sees(".session");
  await page.locator("#progress:empty").waitFor({ state: "attached", timeout: 600_000 });
  assert.equal(await page.locator(".session").count(), 50);
  for (const width of [desktop, phone]) {
    await page.setViewportSize({ width, height: 820 });
    await page.getByLabel("Search").fill("part7");
    await sees("#progress", "Over 100 results");
    await click("Show more");
    await sees("#progress", "Over 200 results");
    await page.getByLabel("Search").fill("needle");
    await sees("#progress", "1 result");
    await shown("#found .entry", "needle").click();
    await sees(".call", "needle");
    await accessible();
    await page.goto(`${daemon.link}#decisions`);
  }
}, { widths: [desktop] });
