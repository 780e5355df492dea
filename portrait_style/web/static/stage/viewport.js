// A picture that can be zoomed and panned, with layers over it and a tool to work on it.

import { assign, make } from "../dom.js";
import { state } from "../state.js";
import { followKeys } from "./keys.js";
import { followPointers } from "./pointers.js";
import { Zoom } from "./zoom.js";

const KEYS = "Arrows move, faster with Shift. Enter presses and lifts. + and − zoom.";

export const picture = (alt, className = "") => make("img", { alt, className, draggable: false });

/** `layers` cover the picture and move with it; `fixed` stay in the window through which it is seen. */
export function viewport(label, layers, fixed = []) {
  const cursor = make("div", { className: "cursor", hidden: true });
  const sheet = make("div", { className: "sheet" }, ...layers, cursor);
  const properties = { className: "window", tabIndex: 0, role: "application", "aria-label": label };
  const window = make("div", { ...properties, "aria-description": KEYS, "data-keys": KEYS }, sheet, ...fixed);
  const element = make("div", { className: "pane" }, window);
  const zoom = new Zoom(element, sheet);
  let tool = null;

  const showCursor = (point) => assign(cursor, { hidden: !point, "--x": point?.[0], "--y": point?.[1] });
  const begin = (place, options) => tool?.begin(place, zoom, options);
  followPointers(window, zoom, begin);
  followKeys(window, zoom, { begin, showCursor, hasTool: () => Boolean(tool?.cursor) });
  window.addEventListener("pointermove", (event) => showCursor(zoom.pointAt([event.clientX, event.clientY])));
  window.addEventListener("pointerleave", () => showCursor(null));

  /** `shape` is width over height. A tool is `{ cursor, begin(place, zoom) }`. */
  function show(space, shape, chosenTool = null) {
    zoom.space = space;
    tool = chosenTool;
    const { scale, x, y } = zoom.now;
    assign(element, { "--shape": shape, "--scale": scale, "--middle-x": x, "--middle-y": y, "--brush": state.width });
    assign(window, { "data-cursor": tool?.cursor ?? "none", "data-zoomed": scale > 1 });
  }

  return { element, window, zoom, show };
}
