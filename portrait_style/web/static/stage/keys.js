// The keyboard on a picture: + and − zoom, and the arrows pan, or steer a cursor that Enter presses and lifts.

import { clamp } from "../dom.js";

export const ZOOM_STEP = 1.5;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const PAN_PIXELS = 40;
const CURSOR_PIXELS = 4;
const WITH_SHIFT = 6;

/** `begin` is as for pointers. `showCursor(point)` draws the cursor, and `hasTool()` says whether there is one. */
export function followKeys(element, zoom, { begin, hasTool, showCursor }) {
  let cursor = null;
  let drag = null;

  function lift(finish) {
    drag?.[finish]();
    drag = null;
  }

  function press() {
    if (drag) return lift("end");
    cursor ??= zoom.pointAt(zoom.middle);
    showCursor(cursor);
    drag = begin(zoom.placeOf(cursor), { reach: Infinity });
  }

  function steer(direction, pixels) {
    const shifted = (place, length) => place.map((along, axis) => along + direction[axis] * length);
    if (!hasTool()) return zoom.hold(zoom.pointAt(shifted(zoom.middle, PAN_PIXELS)), zoom.middle);
    const from = cursor ? zoom.placeOf(cursor) : zoom.middle;
    const [x, y] = shifted(from, pixels);
    cursor = zoom.pointAt([x, y]).map((share) => clamp(share, 0, 1));
    drag?.move(zoom.placeOf(cursor));
    showCursor(cursor);
    const { left, top, right, bottom } = element.getBoundingClientRect();
    if (x < left || x > right || y < top || y > bottom) zoom.hold(cursor, from);
  }

  const actions = {
    "+": () => zoom.by(ZOOM_STEP),
    "=": () => zoom.by(ZOOM_STEP),
    "-": () => zoom.by(1 / ZOOM_STEP),
    0: () => zoom.fit(),
    Enter: () => hasTool() && press(),
    // Beside a mouse, Space is held to pan.
    " ": () => cursor && hasTool() && press(),
    Escape: () => lift("cancel"),
  };

  element.addEventListener("keydown", (event) => {
    if (event.target !== element || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in ARROWS) steer(ARROWS[event.key], CURSOR_PIXELS * (event.shiftKey ? WITH_SHIFT : 1));
    else if (event.key in actions) actions[event.key]();
    else return;
    event.preventDefault();
  });

  for (const type of ["blur", "pointerdown"]) {
    element.addEventListener(type, () => {
      lift("end");
      cursor = null;
      showCursor(null);
    });
  }
}
