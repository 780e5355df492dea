// Draws strokes. A stroke's points are shares of the picture's sides, and its width a share of the longer one.

import { clamp, fill, makeSvg } from "../dom.js";
import { set, state } from "../state.js";

const LEAST_STEP_PIXELS = 2;

export const rounded = (share) => Number(clamp(share, 0, 1).toFixed(4));

/** The brush keeps its size on the screen, so it is finer in an enlarged picture. */
export function brush(details, finish) {
  function begin(start, zoom) {
    const stroke = { ...details, width: rounded(state.width / zoom.now.scale), points: [] };
    let last = [Infinity, Infinity];
    function move(place) {
      if (Math.hypot(place[0] - last[0], place[1] - last[1]) < LEAST_STEP_PIXELS) return;
      last = place;
      stroke.points.push(zoom.pointAt(place).map(rounded));
      set({ stroke });
    }
    function end() {
      set({ stroke: null });
      finish(stroke);
    }
    move(start);
    return { move, end, cancel: () => set({ stroke: null }) };
  }
  return { cursor: "brush", begin };
}

/** A layer that shows finished strokes, and the one being drawn. */
export function strokeLayer(colourOf) {
  const [finished, current] = [makeSvg("g"), makeSvg("g")];
  const element = makeSvg("svg", { class: "strokes", preserveAspectRatio: "none", "aria-hidden": true });
  element.append(finished, current);

  function draw(strokes, shape) {
    const [width, height] = shape > 1 ? [1000, 1000 / shape] : [1000 * shape, 1000];
    const line = (stroke) =>
      makeSvg("polyline", {
        // The first point twice, so that a tap leaves a dot.
        points: [stroke.points[0], ...stroke.points].map(([x, y]) => `${x * width},${y * height}`).join(" "),
        stroke: colourOf(stroke),
        "stroke-width": stroke.width * 1000,
      });
    element.setAttribute("viewBox", `0 0 ${width} ${height}`);
    fill(finished, JSON.stringify([strokes, shape]), () => strokes.map(line));
    current.replaceChildren(...(state.stroke ? [line(state.stroke)] : []));
  }

  return { element, draw };
}
