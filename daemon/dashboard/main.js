// Shows the view that the address names, and refreshes it when the daemon says that something changed.

import { refreshBeliefs } from "./beliefs.js";
import { byId, set } from "./dom.js";
import { refreshPolicy, refreshStatus, showOffline } from "./policy.js";
import { refreshReport } from "./report.js";
import { refreshSessions } from "./sessions.js";
import { go, reconsider, refreshTimeline, resume } from "./timeline.js";

/** @type {Record<string, Record<string, (() => unknown)[]>>} for each view, what each kind of change calls for */
const views = {
  decisions: { log: [refreshSessions, refreshTimeline], evidence: [reconsider], policy: [reconsider] },
  beliefs: { evidence: [refreshBeliefs], policy: [refreshBeliefs] },
  policy: { policy: [refreshPolicy] },
  report: { log: [refreshReport] },
};

let view = "";

function refresh() {
  for (const job of new Set(Object.values(views[view]).flat())) job();
}

function navigate() {
  const [name, argument = ""] = location.hash.slice(1).split("/");
  view = Object.hasOwn(views, name) ? name : "decisions";
  for (const other of Object.keys(views)) byId(other).hidden = other !== view;
  for (const link of document.querySelectorAll("nav a")) {
    set(link, { "aria-current": link.getAttribute("href") === `#${view}` ? "page" : undefined });
  }
  byId("decisions").classList.toggle("within", argument !== "");
  if (name === "session") go({ session: new URLSearchParams(`name=${argument}`).get("name") ?? "", focus: true });
  else if (Number(argument) > 0) go({ seq: Number(argument), focus: true });
  refresh();
}

/** @type {EventSource | undefined} */
let changes;

// A browser allows only six connections to a host, so a tab that is out of sight gives its own up.
function listen() {
  changes?.close();
  if (document.hidden) return;
  const stream = (changes = new EventSource("v1/changes"));
  stream.onopen = () => {
    refreshStatus();
    refresh();
  };
  stream.onmessage = (message) => {
    refreshStatus();
    for (const job of views[view][message.data] ?? []) job();
  };
  stream.onerror = () => {
    showOffline();
    if (stream.readyState !== EventSource.CLOSED) return;
    refreshStatus(); // it was refused, and this finds out why
    setTimeout(listen, 5000);
  };
}

addEventListener("hashchange", navigate);
document.addEventListener("listed", resume);
document.addEventListener("visibilitychange", listen);
navigate();
listen();
