// Draws a belief's Beta density.

/** @import { Opinion, YesNo } from "./types.js" */
import { fill, number, percent, set } from "./dom.js";

const width = 200;
const height = 50;

/** @param {string} tag @param {Record<string, string | number>} attributes */
const shape = (tag, attributes) => set(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);

/** @param {string} name @param {number} p */
const marker = (name, p) => shape("line", { class: name, x1: p * width, x2: p * width, y1: 0, y2: height });

/** @param {Opinion} opinion @param {number} [earlier] a mean that it once had */
export function curve({ alpha, beta, mean, low, high }, earlier) {
  const xs = Array.from({ length: width }, (_, i) => (i + 0.5) / width);
  const logs = xs.map((x) => (alpha - 1) * Math.log(x) + (beta - 1) * Math.log(1 - x));
  // A density may be infinite at an end. Scaled to that, all the rest would look flat.
  const peak = Math.max(...logs.slice(alpha < 1 ? 2 : 0, beta < 1 ? -2 : width));
  const points = xs.map((x, i) => `${(x * width).toFixed(1)},${(height - (height - 2) * Math.min(1, Math.exp(logs[i] - peak))).toFixed(2)}`);
  const label = `Mean ${percent(mean)}; 90% of the probability lies from ${percent(low)} to ${percent(high)}`;
  return fill(
    shape("svg", { class: "curve", viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: "none", role: "img", "aria-label": label }),
    shape("polygon", { points: `0,${height} ${points.join(" ")} ${width},${height}` }),
    shape("polyline", { points: points.filter((_, i) => logs[i] <= peak).join(" ") }),
    earlier !== undefined && marker("earlier", earlier),
    marker("mean", mean));
}

/** @param {YesNo} counts */
export const evidence = ({ yes, no }) => (yes + no > 0 ? `${number(yes)} yes, ${number(no)} no` : "none");
