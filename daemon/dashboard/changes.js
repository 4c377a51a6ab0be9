// The logged verdicts that a change to the policy would alter.

/** @import { Changes } from "./types.js" */
import { badge, count, h, set } from "./dom.js";

/** @param {Changes} changes @param {string} calls what they are, such as "recent call" */
export function changedVerdicts({ changed, stricter, looser, groups, calls: total, decisions = 0, trimmed }, calls) {
  const among = `your ${count(total + decisions, calls)}`;
  return h("div.changes",
    h("p", changed > 0 ? `${changed} of ${among} would change: ${stricter} stricter, ${looser} looser.` : `None of ${among} would change.`,
      trimmed > 0 && h("span.muted", ` The log holds ${trimmed} of them only in part.`)),
    ...groups.map((group) => h("div.group",
      h("p", badge(group.old.action), " to ", badge(group.new.action), h("span.muted", ` ${count(group.count, "call")}`)),
      h("ul", ...group.examples.map(({ seq, call }) => h("li", set(h("a", h("code", call)), { href: `#decisions/${seq}` })))))));
}
