// The sections of an explanation.

/** @import { Explanation, Opinion, Placed } from "./types.js" */
import { curve, evidence, figureOf } from "./curve.js";
import { badge, bar, h, place, section, set, table } from "./dom.js";

/** @param {Explanation} x */
export const reasoning = (x) => (x.reply ? [rules(x), beliefs(x), judges(x), h("div.columns", utilities(x), flips(x)), features(x)] : []);

/** @param {Explanation} x */
function rules({ rules, reply }) {
  return rules && section("Rules that match", "", ...rules.map((rule) =>
    set(h("details.rule",
      h("summary", h("code", rule.name), badge(rule.action),
        h("span.muted", rule.overridden_by ? `overridden by ${rule.overridden_by}` : rule.error ? `failed at ${rule.error}`
          : rule.shadow ? "in shadow, so it does not count"
          : rule.saves ? "only if its files cannot be saved first" : rule.name === reply?.rule && "decides"),
        place(rule.place)),
      h("pre", rule.source)), { open: rule.name === reply?.rule ? "" : undefined })));
}

/** @param {Explanation} x */
export function taint({ taint, origins = {} }) {
  /** @param {string} label @param {import("./dom.js").Child[]} body */
  const stage = (label, ...body) => h("li", h("span.label", label), ...body);
  /** @param {Placed[]} names */
  const chips = (names) => h("span.chips", ...names.map(({ name, place }) => set(h("code.chip", name), { title: place })));
  return taint && section("Where it came from", "", ...taint.map((path) => {
    const origin = origins[path.call];
    const link = origin && set(h("a", origin.summary), { href: `#decisions/${origin.seq}` });
    return h("ol.path",
      stage(`Result of ${path.tool || "an unknown call"}`, h("code", link || path.call)),
      stage("Sources", chips(path.sources)),
      stage("Values", ...path.values.map((value) => h("code", value))),
      stage("Sinks", chips(path.sinks)));
  }));
}

/** @param {Explanation} x */
function beliefs({ beliefs, recorded }) {
  if (!beliefs) return undefined;
  if (recorded.rule && !recorded.eu) return section("Beliefs", "", h("p.muted", "None had a part in this, since a rule decided."));
  /** @param {Opinion} opinion */
  const card = (opinion) => {
    const figure = figureOf(opinion);
    const name = opinion.outcome ? `${opinion.name}.${opinion.outcome}` : opinion.name;
    const means = opinion.amount ? recorded.amounts : recorded.beliefs;
    const then = recorded.options ? recorded.options.find(({ model }) => model === opinion.subject)?.p : means?.[name];
    const earlier = then !== undefined && figure(then) !== figure(opinion.mean) ? then : undefined;
    return set(h("div.opinion",
      h("p.title", h("code", recorded.options ? opinion.subject : name), h("span.muted", !recorded.options && (opinion.subject || opinion.doc)),
        earlier !== undefined && h("span.was", `was ${figure(earlier)}`), h("strong", figure(opinion.mean))),
      curve(opinion, earlier),
      h("dl",
        h("div", h("dt", "90% within"), h("dd", [...new Set([opinion.low, opinion.high].map(figure))].join(" to "))),
        h("div", h("dt", "Your evidence"), h("dd", evidence(opinion.own, opinion))),
        h("div", h("dt", "Other evidence"), h("dd", evidence(opinion.others, opinion)))),
      h("p.muted", `Rests on ${opinion.basis}.`),
      opinion.prior && h("p.muted", "Held by the prior stated at ", place(opinion.prior))), { "data-belief": opinion.name });
  };
  return section("Beliefs", "", h("div.cards", ...beliefs.map(card)));
}

/** @param {Explanation} x */
function judges({ reply }) {
  return reply?.judges && section("Judges", "as they answered then", table([], Object.entries(reply.judges).map(([name, answer]) => [h("code", name), String(answer)])));
}

/** @param {Explanation} x */
function utilities({ utilities, weighed, reply, place: where }) {
  const options = utilities ?? reply?.options?.map(({ model, eu }) => ({ action: model, eu }));
  if (!options) return null;
  // Halves, since the difference of two utilities may be too large for a number.
  const [least, most] = [Math.min(0, ...options.map(({ eu }) => eu / 2)), Math.max(0, ...options.map(({ eu }) => eu / 2))];
  const scaled = (/** @type {number} */ eu) => (eu / 2 - least) / (most - least || 1);
  const chosen = weighed ?? reply?.model;
  const outranked = options.some(({ eu }) => eu > (options.find(({ action }) => action === chosen)?.eu ?? Infinity));
  return section("Expected utility", where && place(where),
    table([], options.map(({ action, eu }) => [
      h(action === chosen ? "strong" : "span", action),
      bar(scaled(0), scaled(eu), action === chosen ? "" : ".quiet"),
      h("code", `${eu < 0 ? "−" : "+"}${Math.abs(eu) < 1e6 ? Math.abs(eu).toFixed(3) : Math.abs(eu).toPrecision(3)}`),
    ]), ".bars"),
    (outranked || reply?.rule) && h("p.muted", reply?.rule ? `Without a rule, the verdict would be ${chosen}.` : `The decision's :action chooses ${chosen}, though that is not the highest.`));
}

/** @param {Explanation} x */
function flips({ dials = [], profiles = [], reply, recorded, trimmed }) {
  const verdict = reply?.action ?? reply?.model ?? "no model";
  if (trimmed && reply?.action !== recorded.action) return null; // it would be about some other, shorter call
  const rows = [
    ...dials.flatMap(({ name, value, flips = [] }) =>
      flips.map((flip) => [h("code", name), h("code", h("span.muted", `${value} → `), String(flip.at)), badge(flip.verdict)])),
    ...profiles.filter((profile) => profile.verdict !== verdict).map((profile) => ["profile", h("code", profile.name), badge(profile.verdict)]),
  ];
  return section("What would change it", "", rows.length > 0 ? table([], rows, ".flips") : h("p.muted", "No dial or profile changes it alone."));
}

/** @param {Explanation} x */
function features({ features = [] }) {
  const rows = features.filter(({ fired }) => fired).map((feature) => [
    set(h("code", feature.name), { title: feature.doc }),
    h("span", h("code.chip", feature.value), feature.supplied && h("span.tag", "supplied")),
    h("span.muted", feature.informs && `informs ${feature.informs.join(", ")}`),
    place(feature.place),
  ]);
  return rows.length > 0 && section("Features that fired", "", table([], rows, ".features"));
}
