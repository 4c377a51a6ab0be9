// Says what a press did, and offers to take it back.

import { messageOf } from "./api.js";
import { button, fill, h, set } from "./dom.js";

/** @typedef {{ said: import("./dom.js").Child[], undo?: () => Promise<unknown> }} Done */

/** @param {() => void} changed called after each press */
export function outcome(changed) {
  const element = set(h("div.outcome"), { role: "status", tabindex: -1 });
  let busy = false;

  /** @param {() => Promise<Done>} deed @param {Done["undo"]} [retry] an undo that stays on offer if the deed fails */
  async function perform(deed, retry) {
    if (busy) return;
    busy = true;
    element.focus({ preventScroll: true }); // the button that was pressed may go
    fill(element, h("span.muted", "Working…"));
    const { said, undo } = await deed().catch((error) => ({ said: [h("span.failure", messageOf(error))], undo: retry }));
    fill(element, h("div", ...said), undo && button("Undo", () => perform(() => undo().then(() => ({ said: ["Undone."] })), undo)));
    busy = false;
    changed();
  }
  return { element, perform };
}
