// Runs a test in a page of its own, on a daemon of its own.

/* global process */
import assert from "node:assert/strict";
import { after, test } from "node:test";
import axe from "axe-core";
import { launchBrowser, startDaemon } from "./world.js";

const browser = await launchBrowser();
after(() => browser.close());

export const [desktop, tablet, phone] = [1280, 800, 390];

/** The page must meet no error, and ask nothing of anyone else. By default it runs at desktop and phone widths. */
export function scenario(name, body, { widths = [desktop, phone], ...options } = {}) {
  for (const width of widths) {
    test(`${name} (${width} px)`, async (t) => {
      const daemon = await startDaemon(options);
      const page = await browser.newPage({ viewport: { width, height: 820 } });
      page.setDefaultTimeout(Number(process.env.PATIENCE_MS ?? 30_000));
      t.after(() => page.close().then(daemon.close));
      const faults = [];
      page.on("pageerror", (error) => faults.push(error.message));
      page.on("console", (message) => message.type() === "error" && !message.text().includes("Failed to load resource") && faults.push(message.text()));
      page.on("request", (request) => request.url().startsWith(daemon.link) || faults.push(request.url()));
      const tools = toolsFor(page, daemon);
      await page.goto(daemon.link);
      await tools.sees("#status", "Live");
      await body({ daemon, page, ...tools });
      assert.deepEqual(faults, []);
    });
  }
}

function toolsFor(page, daemon) {
  const shown = (selector, hasText) => page.locator(selector, { hasText }).filter({ visible: true }).first();
  const sees = (selector, hasText) => shown(selector, hasText).waitFor();
  const control = (name) => page.getByRole("button", { name, exact: true }).or(page.getByRole("link", { name, exact: true }));
  return {
    shown, sees, control,
    click: (name) => control(name).click(),
    lacks: (selector, hasText) => shown(selector, hasText).waitFor({ state: "detached" }),
    async open(number) {
      await page.goto(`${daemon.link}#decisions/${number}`);
      await sees(`[data-key="${number}"] .call pre`);
    },
    /** Checks the page with axe, and that nothing makes it scroll sideways. */
    async accessible() {
      await page.evaluate(axe.source);
      for (const colorScheme of ["light", "dark"]) {
        await page.emulateMedia({ colorScheme });
        const { violations } = await page.evaluate("axe.run({ preload: false })");
        assert.deepEqual(violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id} in ${colorScheme}: ${html.slice(0, 120)}`)), []);
      }
      const wide = await page.locator("html, main, .scroller").evaluateAll((all) => all.filter((e) => e.scrollWidth > e.clientWidth).map((e) => e.className || e.tagName));
      assert.deepEqual(wide, []);
    },
  };
}
