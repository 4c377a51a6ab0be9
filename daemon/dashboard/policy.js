// The policy in force: whether the folder loads, and each profile's dials.

/** @import { Dials, Status } from "./types.js" */
import { request, serial } from "./api.js";
import { showDials, tuner } from "./dials.js";
import { byId, fill, h, place, placesAreIn, set, table, when } from "./dom.js";

/** @type {Record<string, string>} */
const fallbacks = { "last-good": "The last good policy is still in force.", shipped: "Only the shipped policy is in force." };

let shown = "";

export const refreshStatus = serial("status", async () => {
  const before = shown;
  shown = "";
  /** @type {Status} */
  const status = await request("status");
  placesAreIn(status.policy_dir);
  shown = JSON.stringify([status.policy, status.error, status.diagnostics, status.store.error]);
  if (shown === before) return; // or a screen reader would repeat it at every call
  const failing = status.error || status.store.error;
  fill(byId("status"), h(failing ? "span.dot.block" : "span.dot.proceed"), "Live", h("span.muted", "policy ", h("code", status.policy.slice(0, 8))));
  fill(byId("problems"),
    status.error && h("div", h("strong", "The policy folder does not load. "), fallbacks[status.serving], diagnostics(status) || h("p", status.error)),
    status.store.error && h("div", h("strong", "Events are not being stored. "), status.store.error));
});

export function showOffline() {
  shown = "";
  fill(byId("status"), h("span.dot.ask"), "No connection to the daemon");
}

/** @param {Status} status */
const diagnostics = ({ diagnostics }) =>
  diagnostics && h("ul.diagnostics", ...diagnostics.map(({ file, line, col, severity, message }) =>
    h("li", file && place(`${file}:${line}:${col}`), severity === "warning" && h("span.tag", "warning"), message)));

export const refreshPolicy = serial("loading", async () => {
  /** @type {[Status, Dials]} */
  const [status, { profiles, dials, default: usual }] = await Promise.all([request("status"), request("dials")]);
  const headings = profiles.map(({ name, doc }) => set(h("span", h("code", name), name === usual && h("span.tag", "default")), { title: doc }));
  const rows = dials.map((dial) => [
    h("div", h("code", dial.name), !dial.shipped && h("span.tag", "yours"), place(dial.place)),
    ...dial.values.map((value) => h(value === dial.own ? "code.muted" : "code.chip.changed", String(value))),
  ]);
  placesAreIn(status.policy_dir);
  fill(byId("loading"),
    h("p.lead", "Save a file in ", h("code", status.policy_dir), " and it takes effect here."),
    h("section.card",
      h("h2.card-title", h(status.error ? "span.dot.block" : "span.dot.proceed"), status.error ? fallbacks[status.serving] : "The folder loads.",
        h("span.muted", "Policy ", h("code", status.policy), `, in force since ${when(status.loaded)}`)),
      !status.error && diagnostics(status),
      status.empty && h("p.muted", `Saved empty, and keeping their previous text: ${status.empty.join(", ")}`)));
  fill(byId("profile"), `Of ${usual}, your default profile.`);
  showDials({ profiles, dials, default: usual });
  fill(byId("profiles"), h("h2.card-title", "Profiles", h("span.muted", "A marked value is one that the profile changes.")), table(["Dial", ...headings], rows, ".figures.dials"));
});

byId("profile").closest("section")?.append(tuner);
