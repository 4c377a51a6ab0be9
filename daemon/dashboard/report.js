// The report: spend, stops, answers and routing.

/** @import { Report, Verdicts } from "./types.js" */
import { request, serial } from "./api.js";
import { badge, button, byId, count, fill, h, number, section, set, table } from "./dom.js";

const periods = { "24 hours": 24, "7 days": 7 * 24, "30 days": 30 * 24, All: 0 };
let hours = periods["7 days"];

/** @param {number} usd */
const dollars = (usd) => usd.toLocaleString("en", { style: "currency", currency: "USD", maximumFractionDigits: Math.abs(usd) < 0.1 ? 4 : 2 });

/** @param {string} label @param {string} value @param {string} note */
const figure = (label, value, note) => h("div.figure", h("span.label", label), h("strong", value), h("span.muted", note));

const choices = Object.entries(periods).map(([label, value]) => ({
  value,
  choice: button(label, () => {
    hours = value;
    refreshReport();
  }),
}));

const figures = h("div");
fill(byId("report"), h("div.sheet-title", h("h1", "Report"), h("span.buttons", ...choices.map(({ choice }) => choice))), figures);

export const refreshReport = serial(figures, async () => {
  /** @type {Report} */
  const report = await request(`report?hours=${hours}`);
  for (const { choice, value } of choices) set(choice, { "aria-pressed": String(value === hours) });
  const spend = Object.entries(report.spend_by_model).map(([model, { usd, turns, priced_turns, tokens }]) =>
    [h("code", model), number(turns), number(turns - priced_turns), number(tokens), dollars(usd)]);
  const named = Object.entries(report.decisions).flatMap(([name, actions]) =>
    Object.entries(actions).map(([action, n]) => [h("span", h("code", name), " ", badge(action)), number(n)]));
  fill(figures,
    h("p.lead", `${count(report.events, "event")} in ${count(report.sessions, "session")}.`),
    verdicts(report.enforced, "Enforced", "", "Estimated saving"),
    report.shadow.calls + report.shadow.routing.prompts > 0 && verdicts(report.shadow, "In shadow", "Decided and recorded, but not enforced.", "Estimated saving, if enforced"),
    spend.length > 0 && h("section.card",
      h("h2.card-title", "Spend", h("span.muted", `${dollars(report.spend.usd)}, as hosts reported it.`)),
      table(["Model", "Turns", "Without a price", "Tokens", "Cost"], spend, ".figures")),
    named.length > 0 && h("section.card", h("h2.card-title", "Named decisions"), table([], named, ".figures")));
});

/** @param {Verdicts} v @param {string} title @param {string} note @param {string} saving */
function verdicts(v, title, note, saving) {
  const stopped = v.ask + v.block;
  const answers = [v.unprompted, ...v.stops];
  const [approved, refused] = [answers.reduce((n, a) => n + a.approved, 0), answers.reduce((n, a) => n + a.refused, 0)];
  const models = Object.entries(v.routing.models).map(([model, { chosen, right, wrong }]) => [h("code", model), ...[chosen, right, wrong].map(number)]);
  return h("section.card",
    h("h2.card-title", title, h("span.muted", note)),
    h("div.figures-row",
      figure("Calls", number(v.calls), `${number(v.proceed)} proceeded`),
      figure("Stopped", `${number((100 * stopped) / (v.calls || 1))}%`, `${count(v.ask, "ask")}, ${count(v.block, "block")}`),
      figure("Your answers", number(approved + refused), `${approved} approved, ${refused} refused; ${v.allowed_once} allowed once`),
      figure(saving, dollars(v.estimated_saved_usd), `${count(v.waste_blocks, "block")} for waste, at an average turn each`)),
    v.stops.length > 0 && table(["Stop", "Calls", "You approved", "You refused"],
      v.stops.map((s) => [h("span.stop", badge(s.action), s.cause, s.rule && h("code", s.rule)), ...[s.count, s.approved, s.refused].map(number)]), ".figures"),
    models.length > 0 && section(`Routing of ${count(v.routing.prompts, "prompt")}`,
      v.routing.compared > 0 && `${saving}: ${dollars(v.routing.estimated_saved_usd)} on ${count(v.routing.compared, "prompt")}, against the host's own model`,
      table(["Model", "Chosen", "You approved", "You refused"], models, ".figures")));
}
