// One session: its prompts and calls in order, of which one may be open.

/** @import { Listing, Row, Session } from "./types.js" */
import { request, serial } from "./api.js";
import { byId, count, fill, h } from "./dom.js";
import { explanation } from "./explanation.js";
import { arrowKeys, holding, inSight, itemsOf, linkOf, markCurrent, reconcile } from "./list.js";
import { drawRow } from "./row.js";
import { showCurrent, suggest, titleOf } from "./sessions.js";

const stopsOnly = /** @type {HTMLInputElement} */ (byId("stops"));
const list = byId("entries");

/** Past this many pages, new calls are shown only when asked for. */
const followedPages = 5;

/** A place is a session, and the pages of it that are shown before and after one record.
 * @typedef {{ session: string, around: number, earlier: number, later: number }} Place */

/** With neither a session nor a number, it is the latest session.
 * @typedef {{ session?: string, seq?: number, focus?: boolean }} Destination */

/** @type {Place | undefined} */
let place;
/** @type {Destination | undefined} where to go next */
let destination = {};
/** @type {ReturnType<typeof explanation> | undefined} */
let open;
/** @type {Row[]} */
let rows = [];

/** @param {Record<string, string | number>} query @returns {Promise<Listing<Row>>} */
const log = (query) => request(`log?${new URLSearchParams(Object.entries(query).map(([name, value]) => [name, String(value)]))}`);

/** @param {number} seq */
const rowNumbered = async (seq) => (await log({ after: seq - 1, before: seq + 1 })).items.at(0);

/** @param {number} seq */
const itemOf = (seq) => itemsOf(list).find((li) => li.dataset.key === String(seq));

/** @param {string} session @param {number} around @returns {Place} */
const placeAt = (session, around) => ({ session, around, earlier: 1, later: 1 });

/** @param {Destination} to */
export function go(to) {
  const li = itemOf(to.seq ?? 0);
  if (li && to.seq) {
    destination = undefined;
    holding(li, () => openRow(to.seq));
    reveal(li, true);
  } else {
    close(); // at once, so that no button of the last decision can be taken for the next one's
    destination = to;
  }
  refreshTimeline();
}

function close() {
  open?.element.remove();
  open = undefined;
}

/** @param {number} [seq] */
function openRow(seq) {
  if (seq !== open?.seq) close();
  const row = rows.find((row) => row.seq === seq);
  if (row && !open && row.type !== "user") {
    open = explanation(row, refreshTimeline);
    itemOf(row.seq)?.append(open.element);
  }
  markCurrent(list, seq ?? "", "aria-expanded");
  showCurrent(place?.session ?? "", seq ?? 0);
}

/** @param {HTMLElement | undefined} li @param {boolean} [focus] */
function reveal(li, focus) {
  if (!li) return;
  if (inSight(list, li) !== li) {
    li.scrollIntoView();
    li.closest(".scroller")?.scrollBy(0, li.getBoundingClientRect().top - innerHeight / 3);
  }
  if (focus) linkOf(li).focus({ preventScroll: true });
}

/** Returns the place that a destination means, and the decision to open there. @param {Destination} to */
async function find({ session, seq }) {
  if (seq) {
    const row = await rowNumbered(seq);
    if (!row) throw new Error(`The log has no decision ${seq}. It may have expired.`);
    return { place: placeAt(row.session, seq), seq };
  }
  /** @type {Listing<Session>} */
  const { items: [found], left } = await request(`sessions?${new URLSearchParams({ name: session ?? "" })}`);
  if (left || (!found && !session)) return undefined;
  if (!found) throw new Error("The log has no such session. It may have expired.");
  const stop = (await log({ session: found.name, stops: "" })).items.at(0);
  return { place: placeAt(found.name, stop?.seq ?? found.last), seq: stop?.seq };
}

/** @param {Place} at @param {boolean} forwards */
async function pagesFrom({ session, around, earlier, later }, forwards) {
  /** @type {Listing<Row>} */
  const all = { items: [], more: true };
  for (let page = 0; page < (forwards ? later : earlier) && all.more; page++) {
    const last = all.items.at(-1)?.seq;
    const next = await log({ session, ...(stopsOnly.checked && { stops: "" }), ...(forwards ? { oldest: "", after: last ?? around } : { before: last ?? around }) });
    all.items.push(...next.items);
    all.more = next.more;
  }
  return all;
}

export const refreshTimeline = serial("lost", async () => {
  const to = destination;
  const arrival = to && (await find(to));
  const at = to ? arrival?.place : place;
  if (!at) return;
  // The row that holds the reader's place is shown whatever the filter.
  const [before, middle, after, sessions] = await Promise.all([
    pagesFrom(at, false), rowNumbered(at.around), pagesFrom(at, true), request(`sessions?${new URLSearchParams({ name: at.session })}`),
  ]);
  if (destination !== to || (!to && at !== place)) return; // the reader has moved on, and this runs again
  if (!to && after.more && byId("later").hidden && at.later < followedPages) {
    at.later++; // new calls have filled the last page
    return void refreshTimeline();
  }
  [place, destination] = [at, undefined];
  rows = [...before.items.reverse(), ...(middle ? [middle] : []), ...after.items];
  holding(to ? null : inSight(list, itemOf(open?.seq ?? at.around)), () => {
    byId("lost").hidden = true;
    byId("earlier").hidden = !before.more;
    byId("later").hidden = !after.more;
    drawHeading(sessions.items[0]);
    reconcile(list, rows, (row) => row.seq, drawRow);
    if (open && !open.element.isConnected) close();
    openRow(arrival ? arrival.seq : open?.seq);
    const row = rows.find(({ seq }) => seq === open?.seq);
    if (row) open?.update(row);
  });
  if (to) reveal(itemOf(at.around), to.focus);
  suggest(rows);
});

/** @param {Session | undefined} session */
function drawHeading(session) {
  if (!session) return;
  fill(byId("title"), titleOf(session));
  fill(byId("facts"), ...[session.host, session.project, count(session.calls, "call"), count(session.stops, "stop"), session.name].map((fact) => fact && h("span", fact)));
}

/** Explains the open decision again, since the policy or the beliefs have changed. */
export const reconsider = () => open?.reload();

/** Goes on to where the page was heading, if the log had nothing there before. */
export const resume = () => destination && refreshTimeline();

stopsOnly.addEventListener("change", () => {
  if (place) place = placeAt(place.session, open?.seq ?? Number(inSight(list)?.dataset.key ?? place.around));
  refreshTimeline();
});

for (const side of /** @type {const} */ (["earlier", "later"])) {
  byId(side).addEventListener("click", () => {
    if (place) place[side]++;
    refreshTimeline();
  });
}

// A row opens before the address changes, so that nothing can be pressed in between. The open one closes.
list.addEventListener("click", (event) => {
  const li = /** @type {Element} */ (event.target).closest("a.entry")?.parentElement;
  if (!li || !place || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const seq = Number(li.dataset.key) === open?.seq ? undefined : Number(li.dataset.key);
  destination = undefined;
  holding(li, () => openRow(seq));
  history.replaceState(null, "", seq ? `#decisions/${seq}` : `#session/${encodeURIComponent(place.session)}`);
  byId("decisions").classList.add("within");
});
arrowKeys(list);
