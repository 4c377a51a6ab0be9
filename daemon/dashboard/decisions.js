// The live list of decisions.

/** @import { Entry, Listing } from "./types.js" */
import { request, serial } from "./api.js";
import { badge, byId, fill, h, set, when } from "./dom.js";
import { explain, refreshExplanation, remark } from "./explanation.js";

/** The list grows past this only when older decisions are asked for. */
const liveRows = 500;

const stopsOnly = /** @type {HTMLInputElement} */ (byId("stops"));

/** @type {{ entry: Entry, link: HTMLElement, said: HTMLElement }[]} newest first */
let rows = [];
let end = 0; // the last record that has been seen; 0 to start afresh
let selected = 0;
let wantsOlder = false;
let restarting = false;

/** @param {Entry} entry */
function rowOf(entry) {
  const said = h("span.said");
  const why = entry.rule ?? (entry.cause === "none" ? "" : entry.cause);
  const routed = entry.type === "route";
  const link = h("a.entry",
    badge(routed ? "route" : entry.verdict),
    h("span.summary", entry.summary || "(no input kept)"),
    h("time", when(entry.time)),
    h("span.about", [routed ? entry.verdict : entry.name, why, entry.session].filter(Boolean).join(" · ")),
    h("span.marks", entry.shadow && h("span.tag", "shadow"), said));
  set(link, { href: `#decisions/${entry.seq}`, "aria-current": entry.seq === selected ? "true" : undefined });
  return { entry, link, said };
}

/** @param {string} bound */
const list = (bound) => /** @type {Promise<Listing>} */ (request(`log?${bound}${stopsOnly.checked ? "&stops" : ""}`));

/** @type {Entry[]} oldest first; kept, since it may be about decisions that are listed later */
let feedback = [];

async function loadNewer() {
  const fresh = restarting || end === 0;
  restarting = false;
  const listing = await list(`after=${fresh ? 0 : end}`);
  if (fresh || listing.more) {
    [rows, feedback] = [[], []];
    fill(byId("entries"));
    byId("older").hidden = !listing.more;
  }
  const added = listing.decisions.map(rowOf);
  byId("entries").prepend(...added.map((row) => h("li", row.link)));
  rows.unshift(...added);
  for (const row of rows.splice(Math.max(liveRows, rows.length - added.length))) {
    row.link.parentElement?.remove();
    byId("older").hidden = false;
  }
  feedback.push(...listing.feedback);
  end = listing.end;
  if (!fresh && listing.feedback.length > 0) refreshExplanation();
}

async function loadOlder() {
  const listing = await list(`before=${rows[rows.length - 1].entry.seq}`);
  const added = listing.decisions.map(rowOf);
  byId("entries").append(...added.map((row) => h("li", row.link)));
  rows.push(...added);
  feedback.unshift(...listing.feedback);
  byId("older").hidden = !listing.more;
}

const hint = [...byId("nothing").childNodes];

export const refreshLog = serial("nothing", async () => {
  const older = wantsOlder && !restarting;
  wantsOlder = false;
  await loadNewer();
  if (older && rows.length > 0) await loadOlder();
  for (const said of feedback) {
    const row = rows.find(({ entry }) => entry.seq < said.seq && entry.id === said.id && entry.session === said.session);
    if (row) fill(row.said, remark(row.entry, said));
  }
  fill(byId("nothing"), ...hint).hidden = rows.length > 0;
  const first = rows.find(({ entry }) => entry.verdict === "ask" || entry.verdict === "block") ?? rows[0];
  if (selected === 0 && first) select(first.entry.seq);
});

export function restartLog() {
  restarting = true;
  refreshLog();
}

/** @param {number} seq */
export function select(seq) {
  selected = seq;
  for (const { entry, link } of rows) set(link, { "aria-current": entry.seq === seq ? "true" : undefined });
  explain(seq);
}

stopsOnly.addEventListener("change", restartLog);

byId("older").addEventListener("click", () => {
  wantsOlder = true;
  refreshLog();
});

byId("entries").addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const next = step && rows[rows.findIndex((row) => row.link === event.target) + step];
  if (!next) return;
  event.preventDefault();
  next.link.focus();
  next.link.click();
});
