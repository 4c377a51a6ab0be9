// The buttons of one decision.

/** @import { Explanation, Row } from "./types.js" */
/** @import { Done } from "./outcome.js" */
import { request } from "./api.js";
import { changedVerdicts } from "./changes.js";
import { button, count, fill, h, set } from "./dom.js";
import { outcome } from "./outcome.js";
import { isStop } from "./row.js";

const allowances = {
  pending: "Allowed once, pending: the same call goes through when the agent next tries it in this session.",
  used: "Allowed once, and used",
  lapsed: "Allowed once, but lapsed: the session ended before the call was tried again.",
  withdrawn: "",
};

/** @param {Row} row @param {() => void} changed */
export function actions(row, changed) {
  const { element: result, perform } = outcome(changed);
  const [yes, no] = row.type === "route" ? ["right", "wrong"] : ["yes", "no"];
  /** @type {Explanation | undefined} */
  let x;

  // A stop knows which belief caused it. Of a call that proceeded, only the user can say.
  const pupil = /** @type {HTMLSelectElement} */ (h("select"));
  const teaches = h("label.muted", "teaches ", pupil);

  /** @param {object} said */
  const tell = (said) => request(`feedback/${row.seq}`, said);

  /** Returns a way back to the answer that stands now. @param {string} [belief] */
  function answerAsItIs(belief) {
    const mark = row.answer;
    if (mark === yes || mark === no) return () => tell({ mark, belief });
    return row.type === "route" ? undefined : () => tell({ mark: yes, withdraw: true });
  }

  /** @param {string} mark @returns {Promise<Done>} */
  async function answer(mark) {
    const undo = answerAsItIs(pupil.value);
    await tell({ mark, belief: pupil.value });
    const unmoved = row.cause === "rule" && !x?.recorded.eu && isStop(row) === (mark === yes);
    return { undo, said: [`You ${mark === yes ? "approved" : "refused"} this. `, unmoved ? "Answers never change a rule without stakes." : "That counts for later ones like it."] };
  }

  /** @param {string} verb @returns {Promise<Done>} */
  async function always(verb) {
    const unsay = answerAsItIs();
    const made = await request(`rulings/${row.seq}`, { verb });
    if (!made.rule) return { said: ["It was stopped for what has happened in its session, so no rule was written."] };
    return {
      said: [
        h("p", `Calls like this are ${verb === "allow" ? "allowed" : "stopped"} in this project${made.already ? " already" : " from now on"}. `, made.notes?.join(" ")),
        made.changes?.changed > 0 && changedVerdicts(made.changes, "other call"),
        h("details", h("summary", "The rule"), h("p.muted", made.file), h("pre", made.text)),
      ],
      undo: made.undo && (() => request(`undo/${made.undo}`, {}).then(() => row.id && unsay?.())),
    };
  }

  /** @returns {Promise<Done>} */
  async function restore() {
    const { written, unchanged, failed = [], overwritten } = await request(`restore/${row.saved?.name}`, { call: row.id });
    return {
      said: [`Restored ${count(written, "file")}. `, unchanged > 0 && `${unchanged} needed no restoring. `,
        overwritten && `Saved ${count(overwritten.files, "file")} in the way first.`, ...failed.map((/** @type {string} */ fault) => h("p.failure", fault))],
      undo: overwritten && (() => request(`restore/${overwritten.name}`, {})),
    };
  }

  /** @param {string} label @param {() => Promise<Done>} deed */
  const action = (label, deed) => button(label, () => perform(deed));
  const once = action("Allow once", () => tell({ mark: "allow" }).then(() => ({ said: [] })));
  const withdraw = action("Withdraw", () => tell({ mark: "allow", withdraw: true }).then(() => ({ said: ["Withdrawn."] })));
  const [allow, stop] = [action("Always allow", () => always("allow")), action("Always stop", () => always("deny"))];
  const [approve, refuse] = [action("Approve", () => answer(yes)), action("Refuse", () => answer(no))];
  const standing = set(h("p.allowance"), { role: "status" });
  once.classList.add("primary");

  /** @param {Row} latest */
  function update(latest) {
    const { state = "withdrawn", by } = latest.allowance ?? {};
    if (standing.dataset.state !== state) {
      fill(standing, allowances[state], ...(state === "used" ? [" by ", set(h("a", `call ${by}`), { href: `#decisions/${by}` })] : []));
      standing.dataset.state = state;
    }
    row = latest;
    const liftable = isStop(row) && x !== undefined && !x.recorded.managed;
    once.hidden = !liftable || !row.id || row.shadow === true || state === "pending" || state === "used";
    withdraw.hidden = state !== "pending";
    allow.hidden = !liftable || x?.recorded.lift === "once";
    stop.hidden = row.type !== "call" || !x;
    teaches.hidden = pupil.length < 3;
    set(approve, { "aria-pressed": String(row.answer === yes) });
    set(refuse, { "aria-pressed": String(row.answer === no) });
  }

  /** @param {Explanation} loaded */
  function explained(loaded) {
    if (!x && row.type === "call" && !isStop(row)) {
      fill(pupil, set(h("option", "its usual belief"), { value: "" }), ...(loaded.beliefs ?? []).map(({ name }) => h("option", name)));
    }
    x = loaded;
    update(row);
  }

  update(row);
  const element = h("div.actions",
    h("div.buttons", once, withdraw, allow, stop, row.saved && action(`Undo: restore ${count(row.saved.files, "file")}`, restore),
      row.id && h("span.buttons.answer", h("span.muted", "Your answer"), approve, refuse, teaches)),
    standing, result);
  return { element, update, explained };
}
