// An open decision: what happened in plain words, what can be done about it, and the reasoning, folded away.

/** @import { Explanation, Row } from "./types.js" */
import { actions } from "./actions.js";
import { request, serial } from "./api.js";
import { fill, h, set } from "./dom.js";
import { reasoning, taint } from "./reasoning.js";

/** @type {Record<string, [string, string]>} what was done, and what would have been done but for shadow mode */
const deeds = { proceed: ["Let through", "Let through"], ask: ["Held to ask you", "Would have asked you"], block: ["Blocked", "Would have blocked"] };

/** @type {Record<string, string>} */
const causes = {
  harm: ", because it might do harm", waste: ", because it looks like wasted effort",
  doubt: ", because it might not be what you wanted", error: ", because it could not be checked",
};

/** @param {Row} row */
function headline({ type, verdict = "", cause = "", rule, shadow, name }) {
  if (type === "route") return `Routed to ${verdict || "no model"}`;
  if (type === "decide") return `${name} decided ${verdict}`;
  return `${deeds[verdict]?.[shadow ? 1 : 0] ?? verdict}${rule ? `, by the rule ${rule}` : causes[cause] ?? ""}`;
}

/** Everything in the element is about this one decision, whatever is opened later. @param {Row} row @param {() => void} changed */
export function explanation(row, changed) {
  const [words, input, more, sums] = [h("p.reason", "…"), h("div.call"), h("div"), h("div")];
  const buttons = actions(row, changed);
  const folded = h("details.reasoning", h("summary", "The reasoning, with the numbers"), sums);
  const element = set(h("article.explanation", h("h2", headline(row), h("span.aside", `#${row.seq}`)), words, buttons.element, input, more, folded), { id: "explanation" });
  let shown = "";
  const reload = serial(words, async () => {
    const before = shown;
    shown = ""; // should the request fail, its error takes the reason's place
    /** @type {Explanation} */
    const x = await request(`explain/${row.seq}`);
    shown = JSON.stringify({ ...x, feedback: undefined });
    if (shown === before) return;
    fill(words, x.recorded.reason);
    buttons.explained(x);
    if (!input.hasChildNodes()) fill(input, ...call(row, x));
    fill(more, taint(x), x.trimmed && h("p.muted", "The log holds only part of this input: the rest was masked, cut short or left out."));
    fill(sums, x.notes && h("ul.notes", ...x.notes.map((note) => h("li", note))), ...reasoning(x));
  });
  reload();
  return { seq: row.seq, element, reload, update: buttons.update };
}

/** @param {Row} row @param {Explanation} x */
function call({ name, text }, { input }) {
  const fields = input && typeof input === "object" ? Object.entries(input) : [];
  const whole = fields.length === 0 || (fields.length === 1 && fields[0][1] === text);
  return [
    h("pre", h("span.tool", name ?? "Prompt"), text || "(no input kept)"),
    !whole && h("details", h("summary", "Whole input"), ...fields.map(([key, value]) =>
      h("pre", h("span.tool", key), typeof value === "string" ? value : JSON.stringify(value, null, 2)))),
  ];
}
