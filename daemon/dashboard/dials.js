// The default profile's dials as controls, with what turning them would change.

/** @import { Dial, Dials, Setting, Tuning } from "./types.js" */
import { request, serial } from "./api.js";
import { changedVerdicts } from "./changes.js";
import { button, fill, h, set } from "./dom.js";
import { outcome } from "./outcome.js";

/** @type {Map<string, Setting>} the dials that have been turned, and not saved */
const turned = new Map();
/** @type {Dials | undefined} */
let inForce;

const controls = h("div.controls");
const effect = set(h("div"), { id: "effect", role: "status" });
const { element: result, perform } = outcome(() => {});

const save = button("Save", () => perform(async () => {
  /** @type {Tuning} */
  const { files, undo } = await request("dials", { dials: Object.fromEntries(turned), save: true });
  turned.clear();
  preview();
  return { said: [undo ? `Saved in ${files.join(" and ")}, and in force.` : "The policy says that already."], undo: undo ? () => request(`undo/${undo}`, {}) : undefined };
}));
save.classList.add("primary");

const reset = button("Reset", () => {
  turned.clear();
  draw();
});

export const tuner = h("div.tuner", controls, h("div.preview", h("h3", "What would change"), effect, h("p.buttons", save, reset), result));

const preview = serial(effect, async () => {
  const dials = JSON.stringify([...turned]);
  [save.disabled, reset.disabled] = [true, turned.size === 0];
  tuner.classList.toggle("turned", turned.size > 0);
  if (turned.size === 0) {
    fill(effect, h("p.muted", "Drag a dial to see which of your recent verdicts it would change. Nothing is saved until you say so."));
    return;
  }
  /** @type {Tuning} */
  const { changes } = await request("dials", { dials: Object.fromEntries(turned) });
  fill(effect, changedVerdicts(changes, "recent call"));
  save.disabled = dials !== JSON.stringify([...turned]);
});

/** Returns round values across a dial's range, or within a factor of a hundred of those that it has. @param {Dial} dial */
function notches({ min, max, own, values }) {
  const known = [own, ...values].map(Number);
  const sizes = known.map(Math.abs).filter(Boolean);
  const [least, most] = [Math.min(...sizes, sizes[0] ?? 1) / 100, Math.max(...sizes, sizes[0] ?? 1) * 100];
  const all = [0, ...known];
  for (let power = Math.floor(Math.log10(least)); 10 ** power <= most; power++) {
    for (const step of [1, 1.5, 2, 3, 4, 5, 6, 7, 8, 9]) all.push(Number(`${step}e${power}`), ...(known.some((n) => n < 0) ? [-Number(`${step}e${power}`)] : []));
  }
  return [...new Set(all)].filter((n) => n >= min && n <= max).sort((a, b) => a - b);
}

/** @param {Dial} dial @param {Setting} saved */
function control(dial, saved) {
  const value = turned.get(dial.name) ?? saved;
  const choices = typeof saved === "boolean" ? [true, false] : dial.one_of;
  const field = /** @type {HTMLInputElement} */ (choices ? h("select", ...choices.map((choice) => h("option", String(choice))))
    : set(h("input"), typeof saved === "number" ? { type: "number", step: "any" } : { type: "text" }));
  field.id = `dial-${dial.name}`;
  field.value = String(value);
  const stops = typeof saved === "number" ? notches(dial) : [];
  const slider = /** @type {HTMLInputElement} */ (set(h("input"), { type: "range", max: stops.length - 1, "aria-label": `${dial.name} slider` }));
  const element = h("div.dial", set(h("label", h("code", dial.name)), { for: field.id }), stops.length > 1 && slider, field, h("p.muted", dial.doc));

  /** @param {Setting} setting */
  function show(setting) {
    slider.value = String(stops.findLastIndex((stop) => stop <= Number(setting)));
    set(slider, { "aria-valuetext": String(setting) });
    element.classList.toggle("turned", setting !== saved);
  }

  /** @param {Setting} setting */
  function turn(setting) {
    if (setting === saved) turned.delete(dial.name);
    else turned.set(dial.name, setting);
    show(setting);
    save.disabled = true;
    preview();
  }

  slider.addEventListener("input", () => {
    field.value = String(stops[slider.valueAsNumber]);
    turn(field.valueAsNumber);
  });
  field.addEventListener("input", () => {
    if (typeof saved !== "number") turn(typeof saved === "boolean" ? field.value === "true" : field.value);
    else turn(Number.isFinite(field.valueAsNumber) ? field.valueAsNumber : saved);
  });
  show(value);
  return element;
}

function draw() {
  const { profiles = [], dials = [], default: usual } = inForce ?? {};
  const column = profiles.findIndex(({ name }) => name === usual);
  // Those that profiles differ on are the ones that people want to turn.
  const varies = (/** @type {Dial} */ dial) => Number(!dial.shipped || new Set(dial.values).size > 1);
  fill(controls, ...dials.toSorted((a, b) => varies(b) - varies(a)).map((dial) => control(dial, dial.values[column])));
  preview();
}

/** @param {Dials} dials */
export function showDials(dials) {
  if (JSON.stringify(dials) === JSON.stringify(inForce)) return;
  inForce = dials;
  draw();
}
