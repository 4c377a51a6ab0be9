// Shows the view that the address names, and refreshes it when the daemon says that something changed.

import { refreshBeliefs } from "./beliefs.js";
import { refreshLog, restartLog, select } from "./decisions.js";
import { byId, set } from "./dom.js";
import { refreshExplanation } from "./explanation.js";
import { refreshPolicy, refreshStatus, showOffline } from "./policy.js";
import { refreshReport } from "./report.js";

/** @type {Record<string, () => unknown>} */
const views = { decisions: refreshExplanation, beliefs: refreshBeliefs, policy: refreshPolicy, report: refreshReport };

let view = "";

function navigate() {
  const [name, seq] = location.hash.slice(1).split("/");
  view = Object.hasOwn(views, name) ? name : "decisions";
  for (const other of Object.keys(views)) byId(other).hidden = other !== view;
  for (const link of document.querySelectorAll("nav a")) {
    set(link, { "aria-current": link.getAttribute("href") === `#${view}` ? "page" : undefined });
  }
  if (Number(seq) > 0) select(Number(seq));
  else views[view]();
}

/** @param {string} what */
function changed(what) {
  refreshStatus();
  if (what === "log") refreshLog();
  else if (view === "beliefs" || (what === "policy" && view !== "report")) views[view]();
}

/** @type {EventSource | undefined} */
let changes;

// A browser allows only six connections to a host, so a tab that is out of sight gives its own up.
function listen() {
  changes?.close();
  if (document.hidden) return;
  changes = new EventSource("v1/changes");
  changes.onopen = () => {
    restartLog();
    changed("policy");
  };
  changes.onmessage = (message) => changed(message.data);
  changes.onerror = showOffline;
}

addEventListener("hashchange", navigate);
document.addEventListener("visibilitychange", listen);
navigate();
listen();
