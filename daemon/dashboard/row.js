// A prompt or a decision as one line of a list, and the words for what the user has said of it.

/** @import { Row } from "./types.js" */
import { badge, fill, h, set, when } from "./dom.js";
import { linkOf } from "./list.js";

/** @param {Row} row */
export const isStop = (row) => row.type === "call" && row.verdict !== "proceed";

/** An answer is about the call, and reads the same whether it was given to the agent, in a terminal or here.
 * @type {Record<string, string>} */
const answers = { yes: "you approved", no: "you refused", right: "you approved", wrong: "you refused" };

/** @param {Row} row */
const remarks = ({ answer, allowance, saved }) => [
  answer && (answers[answer] ?? `you said ${answer}`),
  allowance && allowance.state !== "withdrawn" && `allowed once: ${allowance.state}`,
  saved && "files saved",
].filter(Boolean).join(" · ");

/** @param {string} path */
export const baseName = (path) => path.split(/[\\/]/).findLast(Boolean) ?? path;

/** A path gives up its folders before its name. @param {Row} row */
function summary({ text, file, project }) {
  if (!file) return h("span.summary", text || "(no input kept)");
  const path = project && text.startsWith(`${project}/`) ? text.slice(project.length + 1) : text;
  const name = path.lastIndexOf(baseName(path));
  return h("span.summary.file", h("span.folders", path.slice(0, name)), h("span.name", path.slice(name)));
}

/** @param {HTMLElement} li @param {Row} row @param {string} [where] more to say of it */
export function drawRow(li, row, where) {
  const link = set(linkOf(li), { href: `#decisions/${row.seq}`, class: row.type === "user" ? "entry prompt" : "entry" });
  const why = row.rule ?? (row.cause === "none" ? "" : row.cause);
  const about = [row.type === "route" ? row.verdict : row.name, isStop(row) && why, row.shadow && "shadow", where].filter(Boolean).join(" · ");
  fill(link,
    row.type === "user" ? h("span.badge.you", "you") : badge(row.type === "route" ? "route" : row.verdict),
    summary(row),
    h("time", when(row.time)),
    h("span.about", about, h("span.said", remarks(row))));
}
