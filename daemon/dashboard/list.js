// Lists that change under the reader without losing their place, and take one Tab to pass.

/** @type {WeakMap<Element, string>} what each item was drawn from */
const drawn = new WeakMap();

/**
 * Makes a list show some items. An element stays where it is for as long as its item does, and so keeps the focus.
 * @template T
 * @param {HTMLElement} list @param {T[]} items @param {(item: T) => string | number} keyOf
 * @param {(li: HTMLElement, item: T) => void} draw called for an item that is new or has changed
 */
export function reconcile(list, items, keyOf, draw) {
  const keys = new Set(items.map((item) => String(keyOf(item))));
  const kept = new Map();
  for (const li of itemsOf(list)) {
    if (keys.has(li.dataset.key ?? "")) kept.set(li.dataset.key, li);
    else li.remove();
  }
  const focused = /** @type {HTMLElement | null} */ (list.contains(document.activeElement) ? document.activeElement : null);
  let next = list.firstElementChild;
  for (const item of items) {
    const [key, text] = [String(keyOf(item)), JSON.stringify(item)];
    const li = kept.get(key) ?? document.createElement("li");
    li.dataset.key = key;
    if (drawn.get(li) !== text) draw(li, item);
    drawn.set(li, text);
    if (li === next) next = li.nextElementSibling;
    else list.insertBefore(li, next);
  }
  if (focused !== document.activeElement) focused?.focus({ preventScroll: true });
}

/** @param {HTMLElement} list */
export const itemsOf = (list) => /** @type {HTMLElement[]} */ ([...list.children]);

/** @param {HTMLElement} list */
const linksOf = (list) => /** @type {HTMLElement[]} */ ([...list.querySelectorAll(":scope > li > a")]);

/** Returns an item's link, which is made only once. @param {HTMLElement} li */
export const linkOf = (li) => /** @type {HTMLElement} */ (li.querySelector(":scope > a") ?? li.appendChild(document.createElement("a")));

/** Marks the current item, which is the only one that Tab stops at. @param {HTMLElement} list @param {string | number} key @param {string} attribute */
export function markCurrent(list, key, attribute) {
  const links = linksOf(list);
  const current = links.find((link) => link.parentElement?.dataset.key === String(key));
  for (const link of links) {
    link.setAttribute(attribute, String(link === current));
    link.tabIndex = link === (current ?? links[0]) ? 0 : -1;
  }
}

/** Lets the arrow keys, Home and End move along a list. @param {HTMLElement} list */
export function arrowKeys(list) {
  list.addEventListener("keydown", (event) => {
    const links = linksOf(list);
    const at = links.indexOf(/** @type {HTMLElement} */ (event.target));
    const to = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: links.length - 1 }[event.key];
    if (at < 0 || to === undefined) return;
    event.preventDefault();
    links[to]?.focus();
  });
}

/** Returns the first item that can be seen, or the preferred one if that can. @param {HTMLElement} list @param {HTMLElement | null} [preferred] */
export function inSight(list, preferred) {
  const frame = /** @type {HTMLElement} */ (list.closest(".scroller")).getBoundingClientRect();
  return [preferred, ...itemsOf(list)].find((li) => {
    const box = li?.getBoundingClientRect();
    return box && box.bottom > frame.top && box.top < frame.bottom;
  });
}

/** Makes a change, and scrolls so that an item stays where it was. @param {HTMLElement | null | undefined} li @param {() => void} change */
export function holding(li, change) {
  const top = li?.getBoundingClientRect().top ?? 0;
  change();
  li?.closest(".scroller")?.scrollBy(0, li.getBoundingClientRect().top - top);
}
