// Building blocks. Text reaches the page only through fill(), which makes text nodes of it.

/** @typedef {Node | string | false | null | undefined} Child */

/** Control and direction characters are spelt out, or a command could be made to read as another.
 * @param {string} text */
const visible = (text) =>
  text.replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`);

/** @template {Element} E @param {E} element @param {Child[]} children */
export function fill(element, ...children) {
  element.replaceChildren(...children.flatMap((/** @type {Child} */ child) => (child ? [typeof child === "string" ? new Text(visible(child)) : child] : [])));
  return element;
}

/** @param {string} selector a tag and its classes, such as "p.muted" @param {Child[]} children */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  return fill(element, ...children);
}

/** @template {Element} E @param {E} element @param {Record<string, string | number | undefined>} attributes */
export function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined) element.removeAttribute(name);
    else element.setAttribute(name, String(value));
  }
  return element;
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {Child} title @param {Child} aside @param {Child[]} body */
export const section = (title, aside, ...body) => h("section.part", h("h2", title, aside && h("span.aside", aside)), ...body);

/** @param {Child[]} headings none for a table without a head @param {Child[][]} rows @param {string} [classes] */
export const table = (headings, rows, classes = "") =>
  set(h("div.wide", h(`table${classes}`,
    headings.length > 0 && h("thead", h("tr", ...headings.map((heading) => h(heading ? "th" : "td", heading)))),
    h("tbody", ...rows.map((cells) => h("tr", ...cells.map((cell) => h("td", cell))))))), { tabindex: 0 }); // so that keys can scroll it

/** @param {string} [verdict] an action or a model */
export const badge = (verdict = "") => h(["proceed", "ask", "block"].includes(verdict) ? `span.badge.${verdict}` : "span.badge", verdict);

/** @param {string} label @param {() => unknown} press */
export function button(label, press) {
  const element = /** @type {HTMLButtonElement} */ (h("button", label));
  element.addEventListener("click", press);
  return element;
}

let policyFolder = "";

/** @param {string} folder the one that places are given from */
export const placesAreIn = (folder) => (policyFolder = folder);

/** A place in the policy, from the user's folder if it is in there. @param {string} [where] */
export const place = (where = "") => set(h("span.place", where.startsWith(policyFolder) && /[\\/]/.test(where[policyFolder.length] ?? "") ? where.slice(policyFolder.length + 1) : where.replace("<shipped>", "shipped")), { title: where });

/** @param {number} from @param {number} to both between 0 and 1 @param {string} [classes] */
export function bar(from, to, classes = "") {
  const filled = h("span");
  filled.style.left = `${100 * Math.min(from, to)}%`;
  filled.style.width = `${100 * Math.abs(to - from)}%`;
  return h(`span.bar${classes}`, filled);
}

/** @param {number} p */
export const percent = (p) => (p < 0.0005 ? "<0.1%" : p >= 0.9995 ? ">99.9%" : `${(100 * p).toFixed(1)}%`);

/** @param {number} n */
export const number = (n) => n.toLocaleString("en", { maximumFractionDigits: 1 });

/** @param {number} n @param {string} noun */
export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

/** The time, with the date unless that is today. @param {string} time */
export function when(time) {
  const date = new Date(time);
  const clock = date.toLocaleTimeString([], { hourCycle: "h23" });
  return date.toDateString() === new Date().toDateString() ? clock : `${date.toLocaleDateString([], { month: "short", day: "numeric" })}, ${clock}`;
}
