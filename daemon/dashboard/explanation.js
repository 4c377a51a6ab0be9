// One decision: what was recorded, the buttons that correct it, and the reasoning.

/** @import { Entry, Explanation } from "./types.js" */
import { messageOf, request, serial } from "./api.js";
import { badge, byId, fill, h, set, when } from "./dom.js";
import { reasoning } from "./reasoning.js";

let wanted = 0;
let shown = { seq: 0, text: "" };

/** @param {number} seq */
export function explain(seq) {
  wanted = seq;
  refreshExplanation();
}

export const refreshExplanation = serial("explanation", async () => {
  if (wanted === 0) return;
  const [pane, before] = [byId("explanation"), shown];
  shown = { seq: 0, text: "" }; // should the request fail, its error takes the pane
  /** @type {Explanation} */
  const x = await request(`explain/${wanted}`);
  shown = { seq: x.entry.seq, text: JSON.stringify(x) };
  if (shown.text === before.text) return;
  const focused = pane.contains(document.activeElement) && document.activeElement?.id;
  fill(pane, heading(x), x.notes && h("ul.notes", ...x.notes.map((note) => h("li", note))), ...reasoning(x));
  if (shown.seq !== before.seq) pane.scrollTop = 0;
  else if (focused) document.getElementById(focused)?.focus();
});

/** Returns the mark that a piece of feedback puts on a decision. @param {Entry} decision @param {Entry} said */
function markOf(decision, said) {
  if (said.type === "allow") return "allow";
  if (decision.type !== "call") return said.verdict;
  return (said.verdict === "yes") === (decision.verdict === "proceed") ? "right" : "wrong";
}

/** @param {Entry} decision @param {Entry} said */
export const remark = (decision, said) => (said.type === "allow" ? "allowed once" : `marked ${markOf(decision, said)}`);

/** @param {Explanation} x */
function heading(x) {
  const { entry, recorded } = x;
  const facts = [`#${entry.seq}`, when(entry.time), entry.session, x.profile];
  const input = x.input && typeof x.input === "object" ? Object.values(x.input) : [];
  const whole = input.length === 0 || (input.length === 1 && input[0] === entry.summary) || JSON.stringify(x.input) === entry.summary;
  return h("div.heading",
    h("p.facts",
      badge(entry.verdict),
      entry.cause !== "none" && h("strong", entry.rule ? `rule ${entry.rule}` : entry.cause),
      entry.shadow && h("span.tag", "shadow: not enforced"),
      h("span.aside", facts.filter(Boolean).join(" · "))),
    h("div.call",
      h("pre", h("span.tool", entry.name ?? "Prompt"), entry.summary || "(no input kept)"),
      !whole && h("details", h("summary", "Whole input"), h("pre", JSON.stringify(x.input, null, 2)))),
    h("p.reason", recorded.reason),
    buttons(x));
}

/** @param {Explanation} x */
function buttons({ entry, recorded, feedback = [], beliefs = [] }) {
  const stopped = entry.type === "call" && entry.verdict !== "proceed";
  const marks = feedback.map((said) => markOf(entry, said));
  const latest = marks.findLast((mark) => mark !== "allow");
  const overruled = latest === "wrong" && entry.cause === "rule" && !recorded?.eu;
  const message = set(h("span.muted", overruled && "Answers never change a rule without stakes: edit it, or allow the call once."), { role: "status" });

  // A stop knows which belief caused it. Of a call that proceeded, only the user can say.
  const pupil = /** @type {HTMLSelectElement} */ (set(h("select",
    set(h("option", "its usual belief"), { value: "" }),
    ...beliefs.map(({ name }) => h("option", name))), { id: "pupil" }));

  /** @param {string} mark @param {string} label */
  const button = (mark, label) => {
    const element = set(h("button", label), { id: `mark-${mark}`, "aria-pressed": String(mark === "allow" ? marks.includes(mark) : mark === latest) });
    element.addEventListener("click", () =>
      request(`feedback/${entry.seq}`, { mark, belief: pupil.value }).then(refreshExplanation, (error) => fill(message, h("span.failure", messageOf(error)))));
    return element;
  };
  return h("p.buttons",
    ...(entry.type === "decide" ? [button("yes", "Yes"), button("no", "No")] : [button("right", "Right"), button("wrong", "Wrong")]),
    stopped && button("allow", "Allow once"),
    entry.type === "call" && !stopped && beliefs.length > 1 && h("label.muted", "teaches ", pupil),
    message);
}
