// Requests to the daemon. Paths are relative, so they carry the /t/TOKEN of the page's own address.

import { byId, fill, h } from "./dom.js";

/** @param {string} path @param {object} [body] posted, if given @returns {Promise<any>} */
export async function request(path, body) {
  const response = await fetch(`v1/${path}`, { cache: "no-store", ...(body && { method: "POST", body: JSON.stringify(body) }) });
  if (response.status === 401) throw new Error("This link's token has changed. Reload the page to see what to do.");
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error);
  return reply;
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof TypeError ? "The daemon did not answer." : /** @type {Error} */ (error).message);

/**
 * Wraps a job so that it never overlaps itself: asked for while it runs, it runs once more afterwards.
 * @param {string | HTMLElement} where the element that shows its errors, or its id
 * @param {() => Promise<void>} job
 */
export function serial(where, job) {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    for (running = true; wanted; ) {
      wanted = false;
      const start = performance.now();
      await job().catch((error) => fill(typeof where === "string" ? byId(where) : where, h("span.failure", messageOf(error))).removeAttribute("hidden"));
      // A busy log must not keep the daemon answering this page all the time.
      if (wanted) await new Promise((resolve) => setTimeout(resolve, (performance.now() - start) / 2));
    }
    running = false;
  };
}
