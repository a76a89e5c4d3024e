// Builds elements. Text only ever enters the page as text nodes, never as markup.

/**
 * @typedef {Record<string, string | number | boolean | null | undefined>} Attributes
 *   True sets an empty attribute; false, null and undefined leave it out.
 * @typedef {Node | string | false | null | undefined} Child
 *   A node or text to append. Falsy values are skipped.
 */

/** @type {(children: Child[]) => (Node | string)[]} */
export const withoutEmpty = (children) => children.flatMap((child) => (child ? [child] : []));

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 * @returns {T}
 */
export function fill(element, attributes, ...children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value === null || value === undefined) continue;
    element.setAttribute(name, value === true ? "" : `${value}`);
  }
  element.append(...withoutEmpty(children));
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, ...children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 * @returns {SVGElementTagNameMap[Tag]}
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, ...children);
}

/**
 * Sets an element's text only if it differs, because a screen reader would announce it again.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

let lastId = 0;

/**
 * Returns a new element id for `aria-*` and `for` attributes, so that a component can appear twice
 * on a screen.
 */
export const uniqueId = () => `part-${++lastId}`;

/**
 * Calls `action` when `key` is pressed, unless the focus is in a form field, a modifier is held, or
 * another handler has used the key.
 * @param {string} key
 * @param {AbortSignal} signal
 * @param {() => void} action
 */
export function onKey(key, signal, action) {
  const listen = (/** @type {KeyboardEvent} */ event) => {
    const { target, altKey, ctrlKey, metaKey } = event;
    const typing = target instanceof Element && target.matches("input, textarea, select");
    if (event.key !== key || event.defaultPrevented || typing) return;
    if (altKey || ctrlKey || metaKey) return;
    event.preventDefault();
    action();
  };
  addEventListener("keydown", listen, { signal });
}
