// Builds and updates elements. Text is only ever set as text.

export const find = (selector, within = document) => within.querySelector(selector);

/** Names with a hyphen are attributes or custom CSS properties; the rest are the element's own properties. */
export function assign(element, properties) {
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (name.includes("-")) element.setAttribute(name, value);
    else if (element[name] !== value) element[name] = value;
  }
  return element;
}

export function make(tag, properties = {}, ...children) {
  const element = assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function makeSvg(tag, attributes = {}) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

const filledFor = new WeakMap();

/** Builds the children again only when `key` changes, so that focus and loaded pictures stay. */
export function fill(element, key, build) {
  if (filledFor.get(element) === key) return;
  filledFor.set(element, key);
  element.replaceChildren(...build());
}

export function showPicture(image, address) {
  image.hidden = !address;
  if (address && image.getAttribute("src") !== address) image.src = address;
}

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
