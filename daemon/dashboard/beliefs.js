// What each belief has learned.

/** @import { Survey } from "./types.js" */
import { request, serial } from "./api.js";
import { curve, evidence, figureOf } from "./curve.js";
import { bar, byId, fill, h, percent, place, section, set, table } from "./dom.js";

/** @type {Map<string, string>} the subject that is shown, for beliefs that have several */
const subjects = new Map();

let shown = "";

export const refreshBeliefs = serial("beliefs", async () => {
  const before = shown;
  shown = ""; // should the request fail, its error takes the view
  /** @type {Survey[]} */
  const surveys = await request("beliefs");
  shown = JSON.stringify([surveys, ...subjects]);
  if (shown === before) return;
  fill(byId("beliefs"),
    h("h1", "Beliefs"),
    h("p.lead", "Each belief is learned separately for each combination of the features that turn out to matter."),
    ...[...Map.groupBy(surveys, ({ name }) => name).values()].map(card));
});

/** @param {Survey[]} all one belief's subjects */
function card(all) {
  const survey = all.find(({ name, subject }) => subject === subjects.get(name)) ?? all[0];
  const choice = /** @type {HTMLSelectElement} */ (set(h("select", ...all.map(({ subject }) => h("option", subject))), { "aria-label": "Subject" }));
  choice.selectedIndex = all.indexOf(survey);
  choice.addEventListener("change", () => {
    subjects.set(survey.name, all[choice.selectedIndex].subject ?? "");
    refreshBeliefs();
  });
  return set(h("section.card",
    h("h2.card-title", h("code", survey.name), survey.subject && choice, h("span.muted", survey.doc), place(survey.place)),
    h("div.columns.uneven",
      section("Chance that a feature matters", "",
        table([], survey.features.map(({ name, doc, matters }) => [set(h("code", name), { title: doc }), bar(0, matters), percent(matters)]), ".bars"),
        h("p.muted", `Your evidence: ${evidence(survey.own, survey)}.`, h("br"), `Other evidence: ${evidence(survey.others, survey)}.`)),
      section("Contexts", "yours first, then those with the most of each outcome", table(["", survey.amount ? "" : "0 to 100%", "Mean", "Yours", "Other"], survey.contexts.map((opinion) => [
        context(opinion.context), curve(opinion), h("strong", opinion.outcome && `${opinion.outcome} `, figureOf(opinion)(opinion.mean)),
        h("span.muted", evidence(opinion.own, opinion)), h("span.muted", evidence(opinion.others, opinion)),
      ]), ".contexts")))), { "data-belief": survey.name });
}

/** @param {Record<string, string>} fired */
function context(fired) {
  const chips = Object.entries(fired).map(([name, value]) => h("code.chip", h("span.muted", `${name} `), value));
  return chips.length > 0 ? h("span.chips", ...chips) : h("span.muted", "No feature fires");
}
