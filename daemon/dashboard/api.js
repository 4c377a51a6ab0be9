// Requests to the daemon. Paths are relative, so they carry the /t/TOKEN of the page's own address.

import { byId, fill, h } from "./dom.js";

/** @param {string} path @param {object} [body] posted, if given @returns {Promise<any>} */
export async function request(path, body) {
  const response = await fetch(`v1/${path}`, { cache: "no-store", ...(body && { method: "POST", body: JSON.stringify(body) }) });
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error);
  return reply;
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof TypeError ? "The daemon did not answer." : /** @type {Error} */ (error).message);

/**
 * Wraps a job so that it never overlaps itself: asked for while it runs, it runs once more afterwards.
 * @param {string} id the element that shows its errors
 * @param {() => Promise<void>} job
 */
export function serial(id, job) {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    for (running = true; wanted; ) {
      wanted = false;
      await job().catch((error) => fill(byId(id), h("span.failure", messageOf(error))).removeAttribute("hidden"));
    }
    running = false;
  };
}
