// The side pane: the sessions, or what a search finds in them.

/** @import { Listing, Row, Session } from "./types.js" */
import { request, serial } from "./api.js";
import { byId, count, fill, h, set, when } from "./dom.js";
import { arrowKeys, holding, inSight, linkOf, markCurrent, reconcile } from "./list.js";
import { baseName, drawRow } from "./row.js";

const form = /** @type {HTMLFormElement} */ (byId("search"));
const list = byId("found");

let pages = 1;
let current = { session: "", seq: 0 };

const search = () => Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, String(value).trim()]).filter(([, value]) => value));

const searching = () => Object.keys(search()).length > 0;

/** @param {string} session @param {number} seq */
export function showCurrent(session, seq) {
  current = { session, seq };
  markCurrent(list, searching() ? seq : `session ${session}`, "aria-current");
}

/** @param {Session} session */
export const titleOf = ({ project, name }) => (project ? baseName(project) : name);

/** @param {HTMLElement} li @param {Session} session */
function drawSession(li, session) {
  fill(set(linkOf(li), { href: `#session/${encodeURIComponent(session.name)}`, class: "session" }),
    h("strong", titleOf(session)),
    h("time", when(session.time)),
    h("span.opening", session.prompt || session.name),
    h("span.about", [session.host, count(session.calls, "call")].filter(Boolean).join(" · ")),
    session.stops > 0 && h("span.stops", count(session.stops, "stop")));
}

/** @template T @param {string} path @param {Record<string, string>} query @param {(item: T) => number} numberOf @returns {Promise<Listing<T>>} */
async function load(path, query, numberOf) {
  /** @type {Listing<T>} */
  let all = { items: [], more: true };
  for (let page = 0; page < pages && all.more; page++) {
    const last = all.items.at(-1);
    const next = await request(`${path}?${new URLSearchParams({ ...query, before: String(last ? numberOf(last) : 0) })}`);
    all = { ...next, items: [...all.items, ...next.items] };
  }
  return all;
}

export const refreshSessions = serial("progress", async () => {
  const [query, searched] = [search(), searching()];
  const [rows, sessions] = await Promise.all([
    searched ? load("log", query, (/** @type {Row} */ row) => row.seq) : undefined,
    searched ? undefined : load("sessions", {}, (/** @type {Session} */ session) => session.last),
  ]);
  const { items = [], more, left } = rows ?? sessions ?? {};
  holding(list.parentElement?.scrollTop ? inSight(list) : null, () => {
    if (rows) reconcile(list, rows.items, (row) => row.seq, (li, row) => drawRow(li, row, baseName(row.project ?? row.session)));
    if (sessions) reconcile(list, sessions.items, ({ name }) => `session ${name}`, drawSession);
  });
  showCurrent(current.session, current.seq);
  suggest(rows?.items ?? []);
  byId("more").hidden = !more;
  byId("decisions").classList.toggle("unused", !searched && items.length === 0 && !left);
  const progress = left ? `Reading the log: ${count(left, "event")} to go.` : searched ? `${more ? "Over " : ""}${count(items.length, "result")}` : "";
  if (byId("progress").textContent !== progress) fill(byId("progress"), progress);
  if (left) refreshSessions();
  else form.dispatchEvent(new Event("listed", { bubbles: true }));
});

/** Offers the tools and rules that have been seen. @param {Row[]} rows */
export function suggest(rows) {
  for (const [id, names] of Object.entries({ tools: rows.map((row) => row.name), rules: rows.map((row) => row.rule) })) {
    const offered = new Set([...byId(id).children].map((option) => option.getAttribute("value")));
    byId(id).append(...[...new Set(names)].filter((name) => name && !offered.has(name)).map((value) => set(h("option"), { value })));
  }
}

form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", () => {
  pages = 1;
  list.parentElement?.scrollTo(0, 0);
  refreshSessions();
});
byId("more").addEventListener("click", () => {
  pages++;
  refreshSessions();
});
arrowKeys(list);
