// Draws a belief's density: a Beta, or the Gamma of an amount.

/** @import { Opinion, YesNo } from "./types.js" */
import { count, fill, number, percent, set } from "./dom.js";

const width = 200;
const height = 50;

/** @param {string} tag @param {Record<string, string | number>} attributes */
const shape = (tag, attributes) => set(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);

/** @param {string} name @param {number} p */
const marker = (name, p) => shape("line", { class: name, x1: p * width, x2: p * width, y1: 0, y2: height });

/** Where the axis ends. @param {Opinion} opinion */
const reach = ({ amount, mean, high }) => (amount ? 1.5 * Math.max(mean, high) : 1);

/** Returns the average density in each of `width` slices. @param {Opinion} opinion */
function densities(opinion) {
  const { alpha, beta, amount } = opinion;
  const tail = (/** @type {number} */ x) => (amount ? (-beta * reach(opinion) * x) / width : (beta - 1) * Math.log(width - x));
  const logs = Array.from({ length: width }, (_, i) => (alpha - 1) * Math.log(i + 0.5) + tail(i + 0.5));
  // Where the density is infinite at an end, the slice there holds far more than its midpoint suggests.
  const pole = (/** @type {number} */ parameter) => (parameter < 1 ? (parameter - 1) * Math.LN2 - Math.log(parameter) : 0);
  logs[0] += pole(alpha);
  if (!amount) logs[width - 1] += pole(beta);
  const most = Math.max(...logs);
  const masses = logs.map((log) => Math.exp(log - most));
  const total = masses.reduce((sum, mass) => sum + mass);
  return masses.map((mass) => (width * mass) / total);
}

/** Scaled to a spike any higher than this, all the rest of a curve would look flat. */
const tallest = 16;

/** @param {Opinion} opinion @param {number} [earlier] a mean that it once had */
export function curve(opinion, earlier) {
  const { alpha, beta, mean, low, high } = opinion;
  const figure = figureOf(opinion);
  const ys = densities(opinion);
  const top = Math.max(...(Math.min(alpha, beta) < 1 ? ys.map((y) => Math.min(y, tallest)) : ys));
  const points = ys.map((y, i) => `${i + 0.5},${(height - (height - 2) * Math.min(1, y / top)).toFixed(2)}`);
  const label = `Mean ${figure(mean)}; 90% of the probability lies from ${figure(low)} to ${figure(high)}`;
  return fill(
    shape("svg", { class: "curve", viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: "none", role: "img", "aria-label": label }),
    shape("polygon", { points: `0,${height} ${points.join(" ")} ${width},${height}` }),
    shape("polyline", { points: points.join(" ") }),
    earlier !== undefined && marker("earlier", earlier / reach(opinion)),
    marker("mean", mean / reach(opinion)));
}

/** Returns how to write an opinion's values. @param {Opinion} opinion @returns {(x: number) => string} */
export const figureOf = ({ amount }) => (amount ? (x) => Number(x.toFixed(8)).toLocaleString("en", { maximumSignificantDigits: 4 }) : percent);

/** @param {YesNo} counts @param {{ amount?: boolean, outcomes?: string[] }} of */
export function evidence({ yes, no }, { amount, outcomes }) {
  if (!(yes + no > 0)) return "none";
  if (amount) return `${number(yes)} in all, from ${count(no, "case")}`;
  return outcomes ? count(yes, "case") : `${number(yes)} yes, ${number(no)} no`;
}
