// Building the page. Strings become text nodes, so nothing that a user typed is ever read as HTML.

export const byId = id => document.getElementById(id);

/** An attribute or child that is false or missing is left out. A function is an event's handler. */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") made[name] = value;
    else if (isGiven(value)) made.setAttribute(name, value);
  }
  made.append(...children.flat(Infinity).filter(isGiven));
  return made;
}

export const button = (label, onclick, attributes = {}) =>
  element("button", { type: "button", onclick, ...attributes }, label);

/** Replaces the children. The keyboard's focus passes to the new one that has the same `data-key`. */
export function fill(parent, ...children) {
  const key = parent.contains(document.activeElement) && document.activeElement.dataset.key;
  parent.replaceChildren(...children.flat(Infinity).filter(isGiven));
  if (key) parent.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus();
}

const isGiven = value => value !== false && value !== null && value !== undefined;
